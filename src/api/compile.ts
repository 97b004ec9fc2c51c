// In the command's bundle, `scripts/bundle/precompiled.ts` puts ready-made validators in front of this file.
import { Ajv, type Options, type ValidateFunction } from 'ajv';

export type CompileOptions = Pick<Options, 'useDefaults'>;

export const AJV_OPTIONS: Options = {
  allErrors: true,
  strict: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  code: { optimize: false },
};

export function compile(schema: object, options: CompileOptions): ValidateFunction {
  return new Ajv({ ...AJV_OPTIONS, ...options }).compile(schema);
}
