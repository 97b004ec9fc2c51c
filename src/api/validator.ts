import type { ErrorObject, ValidateFunction } from 'ajv';
import type { Static, TSchema } from 'typebox';
import { type CompileOptions, compile } from './compile.ts';
import type { Fault } from './faults.ts';

export type Checked<T> = { value: T; faults?: undefined } | { value?: undefined; faults: Fault[] };

export const UNKNOWN_FIELD = 'is not a known field; correct its spelling or remove it';

/** Checks values against a schema, which it compiles on first use. It never coerces or strips. */
export function validator<S extends TSchema>(
  schema: S,
  options: CompileOptions = {},
): (value: unknown) => Checked<Static<S>> {
  let validate: ValidateFunction | undefined;
  return (value) => {
    validate ??= compile(schema, options);
    if (validate(value)) return { value: value as Static<S> };
    const errors = (validate.errors ?? []).filter((error) => !error.schemaPath.includes('/anyOf/'));
    return { faults: errors.map(toFault) };
  };
}

function toFault({ keyword, instancePath, params, message }: ErrorObject): Fault {
  const steps = instancePath.split('/').slice(1);
  switch (keyword) {
    case 'required':
      return {
        type: 'Required',
        field: fieldPath([...steps, params.missingProperty]),
        message: 'is required; add it',
      };
    case 'additionalProperties':
      return {
        type: 'Forbidden',
        field: fieldPath([...steps, params.additionalProperty]),
        message: UNKNOWN_FIELD,
      };
    case 'enum':
      return {
        type: 'NotSupported',
        field: fieldPath(steps),
        message: `must be one of ${params.allowedValues.join(', ')}`,
      };
    case 'anyOf':
      return {
        type: 'Invalid',
        field: fieldPath(steps),
        message: 'must be an integer or a string; quote it',
      };
    default:
      return { type: 'Invalid', field: fieldPath(steps), message: message ?? 'is invalid' };
  }
}

/** From the steps of a JSON pointer to Kubernetes' notation. */
function fieldPath(steps: string[]): string {
  return steps
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
    .map((step) => (/^[A-Za-z_][\w-]*$/.test(step) ? `.${step}` : `[${step}]`))
    .join('')
    .replace(/^\./, '');
}
