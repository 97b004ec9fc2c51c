import { Counter, Gauge, Histogram } from 'prom-client';
import { metricGroup } from '../runtime/metrics.ts';

export const gateMetrics = metricGroup((registers) => ({
  expected: new Gauge({
    name: 'compute_referenced_data_companions_expected',
    help: 'Companions that are awaited, summed over the Pods and Instances at the gate.',
    labelNames: ['namespace'],
    registers,
  }),
  present: new Gauge({
    name: 'compute_referenced_data_companions_present',
    help: 'Those of the awaited companions that are present, new enough and complete.',
    labelNames: ['namespace'],
    registers,
  }),
  waitSeconds: new Histogram({
    name: 'compute_referenced_data_gate_wait_seconds',
    help: 'Time spent at the gate, observed when it opens.',
    labelNames: ['namespace'],
    buckets: [1, 2.5, 5, 10, 30, 60, 300, 900, 3600],
    registers,
  }),
  transitions: new Counter({
    name: 'compute_referenced_data_condition_transitions_total',
    help: 'Changes in the reason of a ReferencedDataReady condition.',
    labelNames: ['namespace', 'from_reason', 'to_reason'],
    registers,
  }),
}));
