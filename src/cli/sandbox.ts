import { stopped } from '../runtime/scope.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { terminationSignal } from './termination.ts';

const say = (line: string): void => void process.stdout.write(`${line}\n`);

/** Starts the sandbox, hands it to `use`, and keeps it up until the process is asked to stop. */
export async function withSandbox(
  dir: string,
  use: (sandbox: Sandbox) => Promise<void> | void,
): Promise<void> {
  const signal = terminationSignal();
  let running: Sandbox | undefined;
  try {
    running = await Sandbox.start({ dir, signal, announce: say });
    await Promise.race([use(running), stopped(signal)]);
    await stopped(signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await running?.stop();
  }
}

export function sandbox({ dir }: { dir: string }): Promise<void> {
  return withSandbox(dir, (running) => {
    for (const { name, kubeconfig } of running.clusters) say(`${name.padEnd(8)} ${kubeconfig}`);
    say('sandbox ready');
  });
}
