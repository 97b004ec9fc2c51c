// The little of Karmada's API that refgate uses.
import type { KubeObject } from '../../api/objects.ts';
import { resource } from '../../api/resources.ts';
import type { LabelSelector } from '../../api/selectors.ts';
import type { CellReport } from '../../api/workload-deployment.ts';

export interface PropagationPolicy extends KubeObject {
  spec: {
    resourceSelectors: { apiVersion: string; kind: string; name?: string; labelSelector?: LabelSelector }[];
    propagateDeps?: boolean;
    placement: { clusterAffinity?: { labelSelector?: LabelSelector; clusterNames?: string[] } };
  };
}

/** How one object stands in one member cluster. */
export interface MemberStatus {
  clusterName: string;
  applied?: boolean;
  appliedMessage?: string;
  status?: { report?: CellReport };
}

export interface ResourceBinding extends KubeObject {
  spec: { resource: { kind: string; name: string } };
  status?: { aggregatedStatus?: MemberStatus[] };
}

export const propagationPolicies = resource<PropagationPolicy>(
  'policy.karmada.io/v1alpha1',
  'PropagationPolicy',
  'propagationpolicies',
);
export const resourceBindings = resource<ResourceBinding>(
  'work.karmada.io/v1alpha2',
  'ResourceBinding',
  'resourcebindings',
);

/** On a binding: the policy that claimed its object. */
export const POLICY_NAME = 'propagationpolicy.karmada.io/name';
