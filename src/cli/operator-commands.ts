import { type Command, InvalidArgumentError, Option } from 'commander';
import type { RoleName } from '../api/config/config.ts';

/** Not imported from the config, whose schemas would slow down every command's start. */
const ALL_ROLES: RoleName[] = ['webhook', 'project', 'cell'];

function parseRoles(text: string): RoleName[] {
  const named = text.split(',').map((role) => role.trim());
  const roles = ALL_ROLES.filter((role) => named.includes(role));
  if (roles.length < new Set(named).size)
    throw new InvalidArgumentError(`Choose from ${ALL_ROLES.join(', ')}`);
  return roles;
}

const rolesOption = (): Option =>
  new Option('--roles <list>', `any of ${ALL_ROLES.join(', ')}, with commas`)
    .argParser(parseRoles)
    .default(ALL_ROLES, 'all');

const onCluster = (command: Command): Command =>
  command
    .option('--kubeconfig <file>', 'the kubeconfig file to use')
    .option('--context <name>', 'the kubeconfig context to use');

/** The commands of whoever runs refgate. Each action is loaded only when it is chosen. */
export function addOperatorCommands(program: Command): void {
  onCluster(program.command('serve'))
    .description('run the webhook and the controllers')
    .addOption(rolesOption())
    .option('--config <file>', 'the config file')
    .option('--metrics-bind-address <host:port>', 'overrides metricsServer.bindAddress')
    .action(async (options) => (await import('./serve.ts')).serve(options));

  program
    .command('sandbox')
    .description('run a project and two cells on this machine, on real Kubernetes control planes')
    .option('--dir <folder>', 'where to write kubeconfigs, logs and pids.json', '.sandbox')
    .action(async (options) => (await import('./sandbox.ts')).sandbox(options));
}
