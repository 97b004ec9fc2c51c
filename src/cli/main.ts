#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../api/version.ts';
import { describeFailure } from './failure.ts';
import { addOperatorCommands } from './operator-commands.ts';
import { printLines, remark } from './terminal.ts';
import { addUserCommands } from './user-commands.ts';

// Subcommands inherit these settings when they are added.
const program = new Command('refgate')
  .description('Admits only the references that an author may read, and delivers just that data.')
  .option('-V, --version', 'print the version')
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({
    outputError: (text) => remark(`${text.trim().replace(/^error: /, '')}; see --help`),
  });

// Commander's own `version` would read it at every start.
program.on('option:version', () => {
  printLines([version()]);
  throw new CommanderError(0, 'commander.version', '');
});

addUserCommands(program);
addOperatorCommands(program);

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') remark(`cannot write the output: ${error.message}`);
  process.exit(process.exitCode || 1);
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  const { message, exitCode } = describeFailure(error);
  remark(message);
  process.exitCode = exitCode;
});
