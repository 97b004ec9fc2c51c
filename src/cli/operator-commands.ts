import { type Command, InvalidArgumentError, Option } from 'commander';
import type { RoleName } from '../api/config/config.ts';
import type { Part } from '../install/parts.ts';

// Repeated here, because importing them would slow down every command's start.
const ROLES: RoleName[] = ['webhook', 'project', 'cell'];
const PARTS: Part[] = ['namespace', 'crds', 'rbac', 'server', 'registration'];

function listOption(flags: string, choices: readonly string[]): Option {
  return new Option(flags, `any of ${choices.join(',')}`).argParser((text) => {
    const named = text.split(',').map((name) => name.trim());
    if (named.some((name) => !choices.includes(name)))
      throw new InvalidArgumentError(`Choose from ${choices.join(', ')}`);
    return choices.filter((choice) => named.includes(choice));
  });
}

const rolesOption = (): Option => listOption('--roles <list>', ROLES).default(ROLES, 'all');

const onCluster = (command: Command): Command =>
  command
    .option('--kubeconfig <file>', 'the kubeconfig file to use')
    .option('--context <name>', 'the kubeconfig context to use');

/** The commands of whoever runs refgate. Each action is loaded only when it is chosen. */
export function addOperatorCommands(program: Command): void {
  program
    .command('manifests')
    .description('print all that a cluster needs to run refgate, for kubectl apply')
    .addOption(rolesOption())
    .option('--config <file>', 'the config file to install, which also shapes RBAC and the registration')
    .option('--image <reference>', 'the image to run')
    .addOption(listOption('--only <list>', PARTS))
    .action(async (options) => (await import('./manifests.ts')).manifests(options));

  program
    .command('certs')
    .description('write a CA and a serving certificate for development')
    .option('--dir <folder>', 'where to write ca.crt, tls.crt and tls.key', 'webhook-certs')
    .option('--host <name...>', "DNS names and IP addresses (default: loopback and refgate's Service)")
    .option('--force', 'replace existing files')
    .action(async (options) => (await import('./certs.ts')).certs(options));

  onCluster(program.command('uninstall'))
    .description('stop refgate on a cluster and remove its registration, finalizers and gates')
    .option('--config <file>', 'the installed config file, if it sets namespace, presets or kinds')
    .option('--dry-run', 'only print what would change')
    .action(async (options) => (await import('./uninstall.ts')).uninstall(options));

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
