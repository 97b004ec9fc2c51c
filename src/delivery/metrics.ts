import { Counter, Gauge } from 'prom-client';
import { metricGroup } from '../runtime/metrics.ts';

export const deliveryMetrics = metricGroup((registers) => ({
  writes: new Counter({
    name: 'refgate_delivery_writes_total',
    help: 'Objects created, updated or deleted on cells and hubs.',
    labelNames: ['kind', 'action'],
    registers,
  }),
  failures: new Counter({
    name: 'refgate_delivery_failures_total',
    help: 'Deliveries that a cell refused, or that met an object of another owner.',
    labelNames: ['reason'],
    registers,
  }),
  reachable: new Gauge({
    name: 'refgate_cell_reachable',
    help: "Whether a cell's API server answers.",
    labelNames: ['project', 'cell'],
    registers,
  }),
  live: new Gauge({
    name: 'refgate_cell_live',
    help: 'Whether a cell is reachable and its heartbeat is fresh.',
    labelNames: ['project', 'cell'],
    registers,
  }),
}));
