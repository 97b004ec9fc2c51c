import type { KubeClient } from '../../kube/client.ts';

/** The `resourceAttributes` of an access review. With no name and no selector, it is about the whole collection. */
export interface Right {
  verb: string;
  group: string;
  version: string;
  resource: string;
  namespace: string;
  name?: string;
}

export interface User {
  username: string;
  uid?: string;
  groups?: string[];
  extra?: Record<string, string[]>;
}

/** Someone whose rights can be asked after. No answer is ever remembered. */
export interface Author {
  /** For messages. */
  readonly name: string;
  /** Rejects when the authorizer gave no verdict. */
  may(right: Right): Promise<boolean>;
}

/** The time that is left for a call, or undefined for the client's own timeout. */
export type TimeLeft = () => number | undefined;

/** Any user, by SubjectAccessReview. */
export function subjectAuthor(
  client: KubeClient,
  { username, uid, groups, extra }: User,
  timeLeft?: TimeLeft,
): Author {
  return {
    name: username,
    may: (resourceAttributes) =>
      review(
        client,
        'SubjectAccessReview',
        { user: username, uid, groups, extra, resourceAttributes },
        timeLeft?.(),
      ),
  };
}

/** The client's own user, by SelfSubjectAccessReview, which needs no privilege. */
export function selfAuthor(client: KubeClient, name = 'you'): Author {
  return {
    name,
    may: (resourceAttributes) => review(client, 'SelfSubjectAccessReview', { resourceAttributes }),
  };
}

async function review(client: KubeClient, kind: string, spec: object, timeoutMs?: number): Promise<boolean> {
  const { status } = await client.request<{
    status?: { allowed?: unknown; denied?: unknown; evaluationError?: string };
  }>({
    method: 'POST',
    path: `/apis/authorization.k8s.io/v1/${kind.toLowerCase()}s`,
    body: JSON.stringify({ apiVersion: 'authorization.k8s.io/v1', kind, spec }),
    timeoutMs,
  });
  if (status?.allowed === true) return true;
  if (status?.evaluationError && !status.denied) throw new Error('an authorizer failed');
  return false;
}

/** A right that was not granted: refused, or, with `error`, not answered. */
export interface Refusal {
  error?: unknown;
}

export function refusalOf(author: Author, right: Right): Promise<Refusal | undefined> {
  return author.may(right).then(
    (allowed) => (allowed ? undefined : {}),
    (error) => ({ error }),
  );
}
