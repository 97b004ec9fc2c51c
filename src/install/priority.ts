import type { Config } from '../api/config/config.ts';
import type { Manifest } from './manifest.ts';

/** Writes that wait for the webhook hold the API server's seats, so its reviews must not queue for one. */
export function reviewPriority({ namespace, serviceAccount }: Config): Manifest {
  return {
    apiVersion: 'flowcontrol.apiserver.k8s.io/v1',
    kind: 'FlowSchema',
    metadata: { name: 'refgate-webhook' },
    spec: {
      priorityLevelConfiguration: { name: 'exempt' },
      matchingPrecedence: 500,
      rules: [
        {
          subjects: [{ kind: 'ServiceAccount', serviceAccount: { namespace, name: serviceAccount } }],
          resourceRules: [
            {
              verbs: ['create'],
              apiGroups: ['authorization.k8s.io'],
              resources: ['subjectaccessreviews'],
              clusterScope: true,
            },
            { verbs: ['get'], apiGroups: [''], resources: ['serviceaccounts'], namespaces: ['*'] },
          ],
        },
      ],
    },
  };
}
