#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../api/version.ts';
import { describeFailure } from './failure.ts';
import { addOperatorCommands } from './operator-commands.ts';
import { printable } from './terminal.ts';

const complain = (message: string): void => void process.stderr.write(`refgate: ${printable(message)}\n`);

// Subcommands inherit these settings when they are added.
const program = new Command('refgate')
  .description('Admits only the references that an author may read, and delivers just that data.')
  .version(version())
  .exitOverride()
  .configureOutput({
    outputError: (text) => complain(`${text.trim().replace(/^error: /, '')}; see --help`),
  });

addOperatorCommands(program);

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') complain(`cannot write the output: ${error.message}`);
  process.exit(process.exitCode || 1);
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  const { message, exitCode } = describeFailure(error);
  complain(message);
  process.exitCode = exitCode;
});
