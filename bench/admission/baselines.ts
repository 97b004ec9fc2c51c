// A process with two webhooks on bare Fastify, with no log and no metric. `/bare` admits everything.
// `/serial` sends one review for each reference, in series, on a kept-alive connection.
import { readFileSync } from 'node:fs';
import { fastify } from 'fastify';
import { subjectAuthor } from '../../src/admission/access/author.ts';
import type { AdmissionRequest } from '../../src/admission/review.ts';
import { sourceResources } from '../../src/api/resources.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { loadCredentials } from '../../src/kube/credentials.ts';
import { collect } from '../../src/references/collect.ts';
import { KindTable } from '../../src/references/kinds.ts';

const { PORT, KUBECONFIG, SSL_CERT_PATH = '', SSL_KEY_PATH = '' } = process.env;
const client = new KubeClient(await loadCredentials({ kubeconfig: KUBECONFIG }), { connections: 64 });
const kinds = new KindTable();
const app = fastify({
  https: { cert: readFileSync(SSL_CERT_PATH), key: readFileSync(SSL_KEY_PATH) },
  keepAliveTimeout: 120_000,
});

type Route = { Body: { request: AdmissionRequest } };
const answer = (uid: string, allowed: boolean): object => ({
  apiVersion: 'admission.k8s.io/v1',
  kind: 'AdmissionReview',
  response: { uid, allowed },
});

app.post<Route>('/bare', async ({ body }) => answer(body.request.uid, true));

app.post<Route>('/serial', async ({ body: { request } }) => {
  const { uid, userInfo, namespace = '', object } = request;
  const kind = kinds.find(request.kind.group, request.kind.kind);
  if (!kind) return answer(uid, false);
  const author = subjectAuthor(client, userInfo);
  for (const { kind: source, name } of collect(kind, object).references) {
    const resource = sourceResources[source].plural;
    if (!(await author.may({ verb: 'get', group: '', version: 'v1', resource, namespace, name })))
      return answer(uid, false);
  }
  return answer(uid, true);
});

await app.listen({ host: '127.0.0.1', port: Number(PORT) });
