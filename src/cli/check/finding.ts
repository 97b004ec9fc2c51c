import { textAt } from '../../admission/rules/validate.ts';
import type { Fault } from '../../api/faults.ts';
import type { Document, Position } from '../documents/documents.ts';

export interface Finding extends Position, Fault {
  /** Such as `Workload/web`. */
  object: string;
}

export function findingOf({ value, locate }: Document, fault: Fault): Finding {
  const object = [textAt(value, ['kind']), textAt(value, ['metadata', 'name'])].filter(Boolean).join('/');
  return { ...locate(fault.field), object, ...fault };
}
