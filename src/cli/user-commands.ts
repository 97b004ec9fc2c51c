import { type Command, Option } from 'commander';

const CLUSTER_FLAGS = [
  ['-n, --namespace <name>', 'the namespace to work in'],
  ['--kubeconfig <file>', 'the kubeconfig file to use'],
  ['--context <name>', 'the kubeconfig context to use'],
  ['--as <user>', 'a user to impersonate'],
] as const;

function onCluster(command: Command): Command {
  for (const [flags, description] of CLUSTER_FLAGS) command.option(flags, description);
  return command;
}

const output = (...more: string[]): Option =>
  new Option('-o, --output <format>', 'the output format').choices(['json', 'yaml', ...more]);
const files = (): Option => new Option('-f, --filename <path...>', 'files, folders, or - for standard input');
const recursive = (): Option => new Option('-R, --recursive', 'folders are always read whole').hideHelp();
const everywhere = (): Option => new Option('-A, --all-namespaces', 'every namespace');
const config = (): Option =>
  new Option('--config <file>', "refgate's config file, for its kinds, catalog and trusted names");

/** The commands of whoever writes workloads or manages cells. Each action is loaded only when it is chosen. */
export function addUserCommands(program: Command): void {
  // As with kubectl, the cluster flags may also come before the command.
  for (const [flags] of CLUSTER_FLAGS) program.addOption(new Option(flags).hideHelp());
  program.hook('preAction', (_program, command) => {
    for (const [key, value] of Object.entries(program.opts())) {
      if (command.getOptionValueSource(key) !== 'cli') command.setOptionValue(key, value);
    }
  });

  onCluster(program.command('check'))
    .description("run the webhook's rules on files")
    .addOption(files().makeOptionMandatory())
    .addOption(recursive())
    .option('--server-side', 'also ask the cluster about access, missing sources and keys')
    .addOption(config())
    .addOption(output('sarif'))
    .action(async (flags) => (await import('./check/check.ts')).check(flags));

  onCluster(program.command('wait'))
    .description('follow objects until they are ready, have failed, or time is up')
    .argument('[KIND/NAME...]')
    .addOption(files())
    .addOption(recursive())
    .addOption(
      new Option('--for <goal>', '"input" also requires the current data')
        .choices(['ready', 'input'])
        .default('ready'),
    )
    .option('--timeout <duration>', 'such as 90s or 5m; 0 looks once', '10m')
    .addOption(config())
    .addOption(output())
    .action(async (words, flags) => (await import('./wait/wait.ts')).wait(words, flags));

  onCluster(program.command('explain'))
    .description("show a workload's sources, cells and Pods and what blocks it, or who uses a source")
    .argument('<KIND/NAME...>')
    .addOption(config())
    .addOption(output('mermaid'))
    .action(async (words, flags) => (await import('./explain/explain.ts')).explain(words, flags));

  onCluster(program.command('get'))
    .description('list workloads with their readiness, or cells')
    .argument('[KIND[/NAME]...]')
    .addOption(everywhere())
    .option('-l, --selector <labels>', 'a label selector')
    .addOption(output())
    .action(async (words, flags) => (await import('./get.ts')).get(words, flags));

  onCluster(program.command('audit'))
    .description('list existing references, the broken ones, and who could be denied')
    .addOption(everywhere())
    .addOption(config())
    .addOption(output())
    .action(async (flags) => (await import('./audit/audit.ts')).audit(flags));

  onCluster(program.command('restart'))
    .description('roll workloads onto the latest data')
    .argument('<KIND/NAME...>')
    .action(async (words, flags) => (await import('./restart.ts')).restart(words, flags));

  const cell = program.command('cell').description('register and remove cells');

  onCluster(cell.command('add'))
    .description('register a cluster as a cell, or renew its credential')
    .argument('<name>')
    .requiredOption('--city <code>', 'the city that it serves')
    .requiredOption('--cell-kubeconfig <file>', 'a kubeconfig for the cell')
    .option('--cell-context <name>', 'the context to use in that file')
    .option('--cell-server <url>', "the cell's address as the project reaches it, if that differs")
    .option('--namespace-selector <labels>', 'the project namespaces that may use it; the default is all')
    .option('--store-credential', "store the file's own credential, and mint no narrower one")
    .addOption(config())
    .action(async (name, flags) => (await import('./cell/add.ts')).addCell(name, flags));

  onCluster(cell.command('remove'))
    .description('withdraw everything from a cell, and deregister it')
    .argument('<name>')
    .option('--force', 'do not wait, and abandon what is still on the cell')
    .option('--timeout <duration>', 'how long to wait', '3m')
    .addOption(config())
    .action(async (name, flags) => (await import('./cell/remove.ts')).removeCell(name, flags));
}
