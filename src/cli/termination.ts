const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Aborts when the process is asked to stop. Later requests change nothing: npm repeats a Ctrl-C. */
export function terminationSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of SIGNALS) process.on(signal, () => controller.abort());
  return controller.signal;
}
