import { destination, type Logger, pino } from 'pino';

/** JSON lines on standard output. Those of one turn of the event loop share a write. */
export function processLog(level: string, base: Record<string, string>): Logger {
  const stdout = destination({ sync: true });
  let pending = '';
  const flush = (): void => {
    if (pending) stdout.write(pending);
    pending = '';
  };
  process.on('exit', flush);
  const write = (line: string): void => {
    if (!pending) setImmediate(flush);
    pending += line;
  };
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base, formatters, timestamp: pino.stdTimeFunctions.isoTime }, { write });
}
