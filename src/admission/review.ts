// The AdmissionReview v1 wire format.

import * as Type from 'typebox';
import type { Fault } from '../api/faults.ts';
import { capped } from '../api/lists.ts';
import { isRecord } from '../api/objects.ts';
import { MapOf, OneOf, Strings } from '../api/schema.ts';
import { validator } from '../api/validator.ts';
import { quoted, shown } from './text.ts';

const { Optional } = Type;
const Text = Type.String();
const API_VERSION = 'admission.k8s.io/v1';
/** Far more than anyone reads. It keeps an answer no larger than the question. */
const MAX_CAUSES = 1000;

const RequestSchema = Type.Object({
  uid: Type.String({ minLength: 1 }),
  kind: Type.Object({ group: Type.String({ default: '' }), kind: Text }),
  operation: OneOf(['CREATE', 'UPDATE', 'DELETE', 'CONNECT']),
  subResource: Optional(Text),
  namespace: Optional(Text),
  name: Optional(Text),
  dryRun: Optional(Type.Boolean()),
  userInfo: Type.Object({
    username: Type.String({ default: '' }),
    uid: Optional(Text),
    groups: Optional(Strings),
    extra: Optional(MapOf(Strings)),
  }),
  object: Optional(Type.Unknown()),
  oldObject: Optional(Type.Unknown()),
});

const checkReview = validator(
  Type.Object({ apiVersion: OneOf([API_VERSION]), kind: OneOf(['AdmissionReview']), request: RequestSchema }),
  { useDefaults: true },
);

export type AdmissionRequest = Type.Static<typeof RequestSchema>;

export interface Status {
  status: 'Failure';
  code: number;
  reason: string;
  message: string;
  details: {
    group: string;
    kind: string;
    name?: string;
    causes: { reason: string; field: string; message: string }[];
    retryAfterSeconds?: number;
  };
}

export interface AdmissionReview {
  apiVersion: typeof API_VERSION;
  kind: 'AdmissionReview';
  response: {
    uid: string;
    allowed: boolean;
    status?: Status;
    warnings?: string[];
    auditAnnotations: Record<string, string>;
  };
}

/** The body is no AdmissionReview, so there is nothing to answer. */
export class MalformedReview extends Error {
  override readonly name = 'MalformedReview';
  readonly statusCode = 400;

  constructor({ field, message }: Pick<Fault, 'field' | 'message'>) {
    super(`the body is not an AdmissionReview of ${API_VERSION}: ${shown(field) || 'it'} ${message}`);
  }
}

export function parseRequest(body: unknown): AdmissionRequest {
  const { value, faults } = checkReview(body);
  if (faults) throw new MalformedReview(faults[0] as Fault);
  const { request } = value;
  if (isWrite(request) && !isRecord(request.object))
    throw new MalformedReview({ field: 'request.object', message: 'must be object' });
  return request.operation === 'UPDATE' || !request.oldObject
    ? request
    : { ...request, oldObject: undefined };
}

export function isWrite({ operation }: AdmissionRequest): boolean {
  return operation === 'CREATE' || operation === 'UPDATE';
}

export interface Findings {
  faults: Fault[];
  warnings?: string[];
}

/** What was decided about one request. */
export interface Verdict extends Findings {
  /** Why, in a word. It labels the metric, the log line and the audit annotation. */
  basis: 'checked' | 'unchanged' | 'exempt' | 'reserved' | 'overloaded' | 'unidentified';
}

export type Decision = 'allowed' | 'denied' | 'warned';

export function answer(request: AdmissionRequest, verdict: Verdict, decision: Decision): AdmissionReview {
  const { basis, faults, warnings = [] } = verdict;
  const all = decision === 'warned' ? [...warnings, ...lines(faults)] : warnings;
  const auditAnnotations: Record<string, string> = { decision, basis };
  if (faults.length > 0) auditAnnotations.faults = summary(faults);
  return {
    apiVersion: API_VERSION,
    kind: 'AdmissionReview',
    response: {
      uid: request.uid,
      allowed: decision !== 'denied',
      status: decision === 'denied' ? statusOf(request, verdict) : undefined,
      warnings: all.length > 0 ? all : undefined,
      auditAnnotations,
    },
  };
}

/** The first few faults, for a log line or an audit event. */
export function summary(faults: readonly Fault[]): string {
  return lines(faults, 10).join('\n');
}

function lines(faults: readonly Fault[], limit = MAX_CAUSES): string[] {
  return capped(faults, limit, ({ field, message }) => `${shown(field)}: ${message}`);
}

/** kubectl prints only the causes of an `Invalid` status and only the message of any other, so each says it all. */
function statusOf({ kind: { group, kind }, name }: AdmissionRequest, { basis, faults }: Verdict): Status {
  const causes = faults.slice(0, MAX_CAUSES).map(({ type, field, message }) => ({
    reason: type === 'InternalError' ? type : `FieldValue${type}`,
    field: shown(field),
    message,
  }));
  const details = { group, kind, name, causes };
  const message = `${shown(kind)} ${quoted(name ?? '')} is refused: ${lines(faults).join('\n')}`;
  switch (basis) {
    case 'overloaded':
      // Kubernetes' clients retry this by themselves.
      return {
        status: 'Failure',
        code: 429,
        reason: 'TooManyRequests',
        message,
        details: { ...details, retryAfterSeconds: 1 },
      };
    case 'reserved':
      return { status: 'Failure', code: 403, reason: 'Forbidden', message, details };
    default:
      return { status: 'Failure', code: 422, reason: 'Invalid', message, details };
  }
}
