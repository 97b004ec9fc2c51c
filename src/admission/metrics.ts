import { Counter, Histogram } from 'prom-client';
import { metricGroup } from '../runtime/metrics.ts';

export const admissionMetrics = metricGroup((registers) => ({
  decisions: new Counter({
    name: 'refgate_admission_decisions_total',
    help: 'Admission requests, by what was decided and why.',
    labelNames: ['kind', 'decision', 'basis'],
    registers,
  }),
  seconds: new Histogram({
    name: 'refgate_admission_seconds',
    help: 'Time taken to decide one admission request.',
    buckets: [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10],
    registers,
  }),
}));
