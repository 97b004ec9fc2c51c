// The library. Importing it starts nothing. `docs/library.md` describes each export.
import { type Logger, pino } from 'pino';
import { Registry } from 'prom-client';
import { kindOf, validateWorkload as validate } from './admission/rules/validate.ts';
import { type Config, configOf } from './api/config/config.ts';
import type { Fault } from './api/faults.ts';
import { openFleet } from './delivery/backends.ts';
import type { Fleet } from './delivery/fleet.ts';
import { ProjectView } from './delivery/project-view.ts';
import type { KubeClient } from './kube/client.ts';
import { collect, type Reference } from './references/collect.ts';
import { SINGLE_PROJECT } from './runtime/projects.ts';

export { type AdmissionHandler, type AdmissionOptions, admissionHandler } from './admission/handler.ts';
export type { AdmissionReview } from './admission/review.ts';
export { type Config, configOf } from './api/config/config.ts';
export type { Fault } from './api/faults.ts';
export type { KubeObject } from './api/objects.ts';
export { daemonSets, deployments, statefulSets, workloadDeployments, workloads } from './api/resources.ts';
export type { SourceId, SourceObject } from './api/sources.ts';
export type { Workload } from './api/workload.ts';
export type { WorkloadDeployment } from './api/workload-deployment.ts';
export type { Fleet } from './delivery/fleet.ts';
export { KubeClient } from './kube/client.ts';
export { loadCredentials } from './kube/credentials.ts';
export { ApiError, TransportError } from './kube/errors.ts';
export { configHashMatches, isReadyForInput, isRolledOut } from './readiness/input.ts';
export { judgeReadiness } from './readiness/judge.ts';
export type { Snapshot, Verdict } from './readiness/verdict.ts';
export type { Reference } from './references/collect.ts';
export type { Claim, Companion, DeliveryBackend, Destination, SourceReader } from './resolver/ports.ts';
export { kubeSourceReader } from './resolver/reading.ts';
export type { Resolution } from './resolver/resolution.ts';
export { type Consumer, Resolver, type ResolverOptions } from './resolver/resolver.ts';
export { admissionPlugin } from './server/plugin.ts';

let defaults: Config | undefined;

function defaultConfig(): Config {
  defaults ??= configOf();
  return defaults;
}

/**
 * The ConfigMaps and Secrets that a workload references, sorted by kind and name.
 * Throws rather than answer "none" for a kind that it does not know, or a field of the wrong type.
 */
export function collectReferences(object: unknown, config: Config = defaultConfig()): Reference[] {
  const kind = kindOf(object, config);
  if (!kind)
    throw new TypeError(
      "the object's apiVersion and kind name no workload kind; set them, or add the kind to the config",
    );
  const { references, faults } = collect(kind, object);
  if (faults.length > 0)
    throw new TypeError(faults.map(({ field, message }) => `${field}: ${message}`).join('; '));
  return references;
}

/** The faults that the webhook finds without asking a cluster. A kind that it does not cover has none. */
export function validateWorkload(object: unknown, config: Config = defaultConfig()): Fault[] {
  return validate(object, config);
}

export interface BackendOptions {
  /** For the project cluster. */
  client: KubeClient;
  /** `delivery.backend` chooses among `local`, `direct` and `karmada`. */
  config: Config;
  /** Ends the back end's watches and connections. */
  signal: AbortSignal;
  log?: Logger;
  registry?: Registry;
}

/**
 * One of refgate's own back ends, for a `Resolver`. Once started, it deletes every copy of this project
 * that no consumer claims, so use it in place of the `project` role and never beside it.
 */
export async function openBackend(options: BackendOptions): Promise<Fleet> {
  const { client, config, signal, log = pino({ enabled: false }), registry = new Registry() } = options;
  const scope = { log, registry, signal, watchSeconds: config.watchSeconds };
  return openFleet(await ProjectView.open({ name: SINGLE_PROJECT, client, config, scope }));
}
