import type { Placement, ScaleSettings } from '../../api/workload.ts';
import type { Field } from './field.ts';
import { checkPositiveQuantity } from './quantity.ts';
import { DNS_LABEL, LABEL_VALUE } from './syntax.ts';

const MAX_MIN_REPLICAS = 1000;
const TARGETS = ['value', 'averageValue', 'averageUtilization'] as const;

export function checkPlacements(placements: Placement[], field: Field): void {
  if (placements.length === 0) field.report('Required', 'is empty; add a placement');
  const names = new Set<string>();
  field.each(placements, ({ name, cityCodes, scaleSettings }, at) => {
    at.child('name').require(name, DNS_LABEL);
    at.child('name').unique(name, names);
    if (cityCodes.length === 0) at.child('cityCodes').report('Required', 'is empty; add a city');
    const cities = new Set<string>();
    at.child('cityCodes').each(cityCodes, (city, entry) => {
      entry.require(city, LABEL_VALUE);
      // A WorkloadDeployment's name has the city in lower case.
      entry.unique(city, cities, city.toLowerCase());
    });
    checkScale(scaleSettings, at.child('scaleSettings'));
  });
}

export function checkScale({ minReplicas, maxReplicas, metrics = [] }: ScaleSettings, field: Field): void {
  field.child('minReplicas').within(minReplicas, 1, MAX_MIN_REPLICAS);
  if (maxReplicas === undefined) return;
  if (maxReplicas < minReplicas)
    field.child('maxReplicas').report('Invalid', `is below minReplicas; use ${minReplicas} or more`);
  if (metrics.length === 0)
    field.child('metrics').report('Required', 'is required with maxReplicas; add a metric to scale on');
  field.child('metrics').each(metrics, ({ resource }, at) => {
    if (!resource) return at.child('resource').report('Required', 'is required; add it');
    at.child('resource.name').oneOf(resource.name, ['cpu']);
    const target = at.child('resource.target');
    target.exactlyOne(resource.target, TARGETS);
    for (const name of TARGETS) {
      if (resource.target[name] !== undefined)
        checkPositiveQuantity(resource.target[name], target.child(name));
    }
  });
}
