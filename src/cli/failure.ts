/** Wrong usage or unreadable input: exit code 2. The message names the cause and the next step. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** Goes by `name`, so that reporting an error does not load the modules that throw it. */
export function describeFailure(error: unknown): { message: string; exitCode: 1 | 2 } {
  if (!(error instanceof Error)) return { message: String(error), exitCode: 1 };
  const step = nextStep(error);
  return {
    message: step ? `${error.message}; ${step}` : error.message,
    exitCode: error.name === 'UsageError' || error.name === 'CredentialsError' ? 2 : 1,
  };
}

function nextStep({ name, code, reason }: Error & { code?: unknown; reason?: unknown }): string | undefined {
  if (name === 'TransportError')
    return 'check that the cluster is up, and that --context names the right one';
  if (name !== 'ApiError') return undefined;
  if (code === 401) return 'log in again, or pass another --kubeconfig';
  if (code === 403) return 'ask for that right, or use another --context';
  if (code === 404 && reason === '') return "if it is one of refgate's kinds, install `refgate manifests`";
  return undefined;
}
