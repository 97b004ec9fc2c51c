import { Counter, Gauge, Histogram, type Metric, type Registry } from 'prom-client';

/** Makes a group of metrics once per registry, however many terms and projects ask for it. */
export function metricGroup<T extends Record<string, Metric>>(
  make: (registers: Registry[]) => T,
): (registry: Registry) => T {
  const made = new WeakMap<Registry, T>();
  return (registry) => {
    const group = made.get(registry) ?? make([registry]);
    made.set(registry, group);
    return group;
  };
}

/** For each running informer: its name, and when it last heard from the server. */
export const watchesOf = (() => {
  const byRegistry = new WeakMap<Registry, Set<{ name: string; heardAt: number }>>();
  return (registry: Registry): Set<{ name: string; heardAt: number }> => {
    const watches = byRegistry.get(registry) ?? new Set();
    byRegistry.set(registry, watches);
    return watches;
  };
})();

export const runtimeMetrics = metricGroup((registers) => ({
  queueDepth: new Gauge({
    name: 'refgate_queue_depth',
    help: 'Keys that wait in a queue.',
    labelNames: ['queue'],
    registers,
  }),
  queueRetries: new Counter({
    name: 'refgate_queue_retries_total',
    help: 'Reconciles that failed and will be tried again.',
    labelNames: ['queue'],
    registers,
  }),
  reconcileSeconds: new Histogram({
    name: 'refgate_reconcile_seconds',
    help: 'Time taken by one reconcile.',
    labelNames: ['queue'],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 15],
    registers,
  }),
  watchFailures: new Counter({
    name: 'refgate_watch_failures_total',
    help: 'Lists and watches that failed or fell silent.',
    labelNames: ['resource'],
    registers,
  }),
  watchStaleness: new Gauge({
    name: 'refgate_watch_staleness_seconds',
    help: 'Time since the quietest watch of a resource last heard from its server.',
    labelNames: ['resource'],
    registers,
    collect() {
      this.reset();
      const quietestLast = registers
        .flatMap((registry) => [...watchesOf(registry)])
        .sort((a, b) => b.heardAt - a.heardAt);
      for (const { name, heardAt } of quietestLast)
        this.set({ resource: name }, (performance.now() - heardAt) / 1000);
    },
  }),
  leader: new Gauge({
    name: 'refgate_leader',
    help: 'Whether this replica holds a lease.',
    labelNames: ['lease'],
    registers,
  }),
}));
