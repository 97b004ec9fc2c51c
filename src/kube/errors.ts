/** The API server answered, and refused. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: number;
  /** The Status reason, such as `AlreadyExists`. */
  readonly reason: string;

  constructor(code: number, reason: string, message: string) {
    super(message);
    this.code = code;
    this.reason = reason;
  }
}

/** No answer came: the connection failed or the deadline passed. The request may have taken effect. */
export class TransportError extends Error {
  override readonly name = 'TransportError';
}

/** A kubeconfig is absent or unusable. The message never quotes it. */
export class CredentialsError extends Error {
  override readonly name = 'CredentialsError';
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Parses a server's JSON. `JSON.parse` would quote the text in its error, and the text may be a Secret. */
export function parseAnswer<T>(text: string): T {
  try {
    return JSON.parse(text) as T;
  } catch {
    throw new TransportError('the API server sent something other than JSON');
  }
}

/** `confidential` drops the server's message, which can quote the request's body. */
export function refusal(code: number, text: string, confidential = false): ApiError {
  let status: { reason?: string; message?: string } = {};
  try {
    status = JSON.parse(text) ?? {};
  } catch {
    // A proxy answered with a page of its own.
  }
  const summary = `the API server answered ${code} ${status.reason ?? ''}`.trim();
  return new ApiError(code, status.reason ?? '', (!confidential && status.message) || summary);
}
