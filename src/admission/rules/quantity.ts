import { quoted } from '../text.ts';
import type { Field } from './field.ts';

const QUANTITY = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:([KMGTPE])i|([numkMGTPE])|([eE][+-]?\d+))?$/;
const DECIMAL_PREFIXES = 'num kMGTPE';

/** The value of a Kubernetes quantity such as `500m` or `10Gi`, or undefined after reporting that it is none. */
export function checkQuantity(quantity: string | number, field: Field): number | undefined {
  const [, digits, binary, decimal, exponent = ''] = QUANTITY.exec(String(quantity)) ?? [];
  const value = binary
    ? Number(digits) * 1024 ** ('KMGTPE'.indexOf(binary) + 1)
    : Number(`${digits}${decimal ? `e${3 * DECIMAL_PREFIXES.indexOf(decimal) - 9}` : exponent}`);
  if (value >= 0) return value;
  field.report('Invalid', `${quoted(String(quantity))} is not valid; use an amount such as 2, 500m or 10Gi`);
  return undefined;
}

export function checkPositiveQuantity(quantity: string | number, field: Field): number | undefined {
  const value = checkQuantity(quantity, field);
  if (value === 0) field.report('Invalid', 'is zero; use a positive amount');
  return value || undefined;
}
