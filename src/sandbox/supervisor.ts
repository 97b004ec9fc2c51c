import { type ChildProcess, spawn } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../kube/errors.ts';
import { pause } from '../runtime/scope.ts';

export interface Program {
  command: string;
  args: readonly string[];
  env?: Record<string, string>;
  /** Whether it is started again when it dies. */
  restarts?: boolean;
  /** Rejects until the program serves. */
  probe?(): Promise<unknown>;
}

interface Running {
  child: ChildProcess;
  exited: Promise<number | null>;
}

/** Each line of its input lists the live processes. The input ends when we do, even by SIGKILL. */
const REAPER = 'while read -r line; do pids=$line; done; [ -z "$pids" ] || kill -KILL $pids';
const RESTART_MS = 250;
const START_TIMEOUT_MS = 180_000;

/** Named child processes, with `logs/<name>.log` and a current `pids.json`. None outlives this process. */
export class Supervisor {
  readonly #dir: string;
  readonly #programs = new Map<string, Program>();
  readonly #running = new Map<string, Running>();
  readonly #restarts = new Map<string, NodeJS.Timeout>();
  readonly #held = new Set<string>();
  readonly #closing = new AbortController();
  readonly #reaper: ChildProcess;

  constructor(dir: string) {
    this.#dir = dir;
    setMaxListeners(0, this.#closing.signal);
    mkdirSync(join(dir, 'logs'), { recursive: true });
    this.#reaper = spawn('/bin/sh', ['-c', REAPER], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
    this.#reaper.stdin?.on('error', () => {});
  }

  /** Starts a new program, and resolves once it serves. */
  run(name: string, program: Program): Promise<void> {
    this.#programs.set(name, program);
    writeFileSync(this.logFile(name), '');
    return this.start(name);
  }

  /** Starts a stopped program again, and resolves once it serves. */
  async start(name: string): Promise<void> {
    this.#closing.signal.throwIfAborted();
    this.#held.delete(name);
    if (!this.#running.has(name)) this.#spawn(name);
    const { probe } = this.#program(name);
    if (probe) await this.waitFor(name, probe);
  }

  /** Retries `probe` until it resolves. Rejects, quoting the log, if the named process ends first. */
  async waitFor(name: string, probe: () => Promise<unknown>): Promise<void> {
    const running = this.#running.get(name);
    const deadline = performance.now() + START_TIMEOUT_MS;
    for (;;) {
      try {
        await probe();
        return;
      } catch (error) {
        this.#closing.signal.throwIfAborted();
        const see = `see ${this.logFile(name)}`;
        if (!running || this.#running.get(name) !== running)
          throw new Error(`${name} exited: ${this.log(name).trim().split('\n').at(-1)}; ${see}`);
        if (performance.now() > deadline)
          throw new Error(`${name} is not ready: ${messageOf(error)}; ${see}`);
      }
      await pause(50, this.#closing.signal);
    }
  }

  /** Ends a program until `start` is called. Resolves with its exit code, which a fatal signal makes null. */
  async stop(name: string, signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.#program(name);
    this.#held.add(name);
    clearTimeout(this.#restarts.get(name));
    const running = this.#running.get(name);
    running?.child.kill(signal);
    running?.child.kill('SIGCONT');
    return running?.exited ?? null;
  }

  /** Like `stop`, as a crash. */
  async kill(name: string): Promise<void> {
    await this.stop(name, 'SIGKILL');
  }

  /** Leaves its connections open and silent, as a network partition does. */
  freeze(name: string): void {
    process.kill(this.pid(name), 'SIGSTOP');
  }

  thaw(name: string): void {
    process.kill(this.pid(name), 'SIGCONT');
  }

  pid(name: string): number {
    const pid = this.#running.get(name)?.child.pid;
    if (pid === undefined) throw new Error(`${name} is not running`);
    return pid;
  }

  logFile(name: string): string {
    return join(this.#dir, 'logs', `${name}.log`);
  }

  log(name: string): string {
    return readFileSync(this.logFile(name), 'utf8');
  }

  async close(): Promise<void> {
    this.#closing.abort(new Error('the sandbox was stopped'));
    await Promise.all([...this.#programs.keys()].map((name) => this.kill(name)));
    this.#reaper.stdin?.end();
  }

  #program(name: string): Program {
    const program = this.#programs.get(name);
    if (!program)
      throw new Error(`there is no process "${name}", only ${[...this.#programs.keys()].join(', ')}`);
    return program;
  }

  #spawn(name: string): void {
    const { command, args, env, restarts } = this.#program(name);
    clearTimeout(this.#restarts.get(name));
    const log = openSync(this.logFile(name), 'a');
    // In a group of its own, so that Ctrl-C reaches only us and does not look like a crash.
    const child = spawn(command, args, {
      env: { ...process.env, ...env },
      detached: true,
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    child.on('error', (error) => writeFileSync(this.logFile(name), `${error.message}\n`, { flag: 'a' }));
    const exited = new Promise<number | null>((resolve) => {
      child.once('close', (code) => {
        this.#running.delete(name);
        this.#publish();
        if (restarts && !this.#held.has(name))
          this.#restarts.set(
            name,
            setTimeout(() => this.#spawn(name), RESTART_MS),
          );
        resolve(code);
      });
    });
    this.#running.set(name, { child, exited });
    this.#publish();
  }

  #publish(): void {
    const pids = Object.fromEntries([...this.#running].map(([name, { child }]) => [name, child.pid]));
    this.#reaper.stdin?.write(`${Object.values(pids).join(' ')}\n`);
    if (!existsSync(this.#dir)) return;
    const file = join(this.#dir, 'pids.json');
    writeFileSync(`${file}.new`, `${JSON.stringify(pids, null, 2)}\n`);
    renameSync(`${file}.new`, file);
  }
}
