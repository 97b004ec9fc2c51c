// Why the runner leaves a deployment's objects as they are.

import { type Blocker, Reason } from '../../api/conditions.ts';
import { Annotation } from '../../api/keys.ts';
import { type KubeObject, optedIn } from '../../api/objects.ts';
import { errorRecord, resolvedRecord, rosterRecord } from '../../api/records.ts';
import { currentResolution } from '../../api/revision.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { ApiError } from '../../kube/errors.ts';
import { isPredecessors } from './owned.ts';

export interface Refusal extends Blocker {
  /** For a cause whose end no watch would show. */
  retryAfterMs?: number;
}

const RETRY_MS = 5000;

export const DISKS_CHANGED: Refusal = {
  reason: Reason.unsupported,
  message:
    'spec.template.spec.volumes: disks cannot be added, changed or removed once they run; revert them, or rename the placement to start on new disks',
};

/** Rolling now, and again when the hash arrives, would restart every Pod twice. */
export function awaitingHash(deployment: WorkloadDeployment): Refusal | undefined {
  const hashed =
    optedIn(deployment, Annotation.rollOnChange) ||
    optedIn(deployment, Annotation.protectSources) ||
    resolvedRecord.read(deployment)?.configHash !== undefined;
  if (!hashed || currentResolution(deployment)) return undefined;
  const message = 'the project has not yet hashed the data of this template';
  return errorRecord.read(deployment) ?? { reason: Reason.resolving, message };
}

export function awaitingRoster(deployment: WorkloadDeployment): Refusal {
  const message = rosterRecord.isMalformed(deployment)
    ? `the annotation ${rosterRecord.key} is malformed`
    : 'waiting for the project to send the roster';
  return { reason: Reason.provisioning, message };
}

export function conflictWith(foreign: KubeObject, deployment: WorkloadDeployment): Refusal {
  const what = `${foreign.kind} ${foreign.metadata.name} in namespace ${deployment.metadata.namespace}`;
  const blocker = isPredecessors(foreign, deployment)
    ? { reason: Reason.provisioning, message: `waiting for ${what} of a deleted deployment to go` }
    : {
        reason: Reason.nameConflict,
        message: `${what} belongs to something else; remove it, or rename the placement`,
      };
  return { ...blocker, retryAfterMs: RETRY_MS };
}

/** The cell's own validation, quota or webhook said no. A lost race or connection is thrown, to be tried again. */
export function refusedWrite(error: unknown): Refusal {
  if (!(error instanceof ApiError) || [404, 409].includes(error.code)) throw error;
  const reason = [400, 422].includes(error.code) ? Reason.unsupported : Reason.instanceFailing;
  return { reason, message: `the API server refused it: ${error.message}`, retryAfterMs: RETRY_MS };
}
