import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { Supervisor } from '../../src/sandbox/supervisor.ts';
import { eventually } from '../support/eventually.ts';
import { isRunning, launch } from '../support/process.ts';

const sleeper = { command: 'sleep', args: ['120'] };
let dir: string;
let processes: Supervisor;
const pids = async () => JSON.parse(await readFile(join(dir, 'pids.json'), 'utf8'));

beforeEach(async () => {
  dir = await mkdtemp(join(tmpdir(), 'refgate-'));
  processes = new Supervisor(dir);
});

afterEach(async () => {
  await processes.close();
  await rm(dir, { recursive: true });
});

test('restarts only what asks for it, and keeps pids.json current', async () => {
  await processes.run('again', { ...sleeper, restarts: true });
  await processes.run('once', sleeper);
  const before = await pids();
  process.kill(before.once, 'SIGKILL');
  process.kill(before.again, 'SIGKILL');
  await eventually(async () =>
    expect(await pids()).toEqual({ again: expect.toSatisfy((pid) => pid !== before.again) }),
  );
});

test('stops a frozen process, and starts it again only when asked', async () => {
  await processes.run('one', { ...sleeper, restarts: true });
  processes.freeze('one');
  await processes.stop('one');
  expect(await pids()).toEqual({});
  await processes.start('one');
  expect(isRunning((await pids()).one)).toBe(true);
});

test.each([
  [
    'exits',
    { command: 'sh', args: ['-c', 'echo bad flag >&2; exit 1'] },
    /one exited: bad flag; see .*one\.log/,
  ],
  ['does not exist', { command: '/no/such/program', args: [] }, /one exited: .*ENOENT/],
])('a start fails with the cause when the program %s', async (_name, program, message) => {
  const probe = () => Promise.reject(new Error('not yet'));
  await expect(processes.run('one', { ...program, restarts: true, probe })).rejects.toThrow(message);
});

test('no process outlives a supervisor that is killed', async () => {
  const { child, output } = launch(process.execPath, [
    '--import=tsx',
    '--input-type=module',
    '--eval',
    `import { Supervisor } from './src/sandbox/supervisor.ts';
     const processes = new Supervisor(process.argv[1]);
     for (const name of ['running', 'frozen']) await processes.run(name, ${JSON.stringify(sleeper)});
     processes.freeze('frozen');
     console.log('up');`,
    dir,
  ]);
  await eventually(() => expect(output.stdout).toContain('up'));
  const children = Object.values<number>(await pids());
  expect(children.map(isRunning)).toEqual([true, true]);
  child.kill('SIGKILL');
  await eventually(() => expect(children.map(isRunning)).toEqual([false, false]));
});
