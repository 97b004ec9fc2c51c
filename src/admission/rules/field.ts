import type { Fault } from '../../api/faults.ts';
import { quoted, shown } from '../text.ts';
import type { Syntax } from './syntax.ts';

/** A place in an object, at which rules report. All the places of one object share one list of faults. */
export class Field {
  readonly faults: Fault[];
  readonly path: string;

  constructor(faults: Fault[] = [], path = '') {
    this.faults = faults;
    this.path = path;
  }

  child(name: string): Field {
    return new Field(this.faults, this.path ? `${this.path}.${name}` : name);
  }

  /** An element of a list or a map. */
  at(key: string | number): Field {
    return new Field(this.faults, `${this.path}[${typeof key === 'number' ? key : shown(key)}]`);
  }

  each<T>(list: readonly T[] | undefined, check: (element: T, field: Field, index: number) => void): void {
    for (const [index, element] of list?.entries() ?? []) check(element, this.at(index), index);
  }

  report(type: Fault['type'], message: string): void {
    this.faults.push({ type, field: this.path, message });
  }

  /** The value must be present, and follow the syntax if one is given. */
  require(value: string | undefined, syntax?: Syntax): void {
    if (value) this.accept(value, syntax);
    else this.report('Required', 'is required; add it');
  }

  /** The value must follow the syntax, unless it is absent or empty. */
  accept(value: string | undefined, syntax: Syntax | undefined): void {
    if (value && syntax && !syntax.test(value)) {
      this.report('Invalid', `${quoted(value)} is not valid; use ${syntax.advice}`);
    }
  }

  /** Adds the value to `seen`, in the form in which it is compared. */
  unique(value: string | undefined, seen: Set<string>, compared = value): void {
    if (!value || !compared) return;
    if (seen.has(compared)) this.report('Duplicate', `${quoted(value)} is used twice; change or remove one`);
    seen.add(compared);
  }

  within(value: number | undefined, min: number, max: number, remedy = 'choose one in that range'): void {
    if (value !== undefined && (value < min || value > max)) {
      this.report('Invalid', `${value} is not between ${min} and ${max}; ${remedy}`);
    }
  }

  /** Anything goes when there is no list of choices. */
  oneOf(value: string | undefined, choices: readonly string[] | undefined): void {
    if (value !== undefined && choices && !choices.includes(value)) {
      this.report('NotSupported', `${quoted(value)} is not supported; use ${choices.join(' or ')}`);
    }
  }

  /** Exactly one of the fields must be set. Where there are more, the first counts. */
  exactlyOne<T extends object>(holder: T, names: readonly (keyof T & string)[]): void {
    const [first, ...others] = names.filter((name) => holder[name] !== undefined);
    if (!first) this.report('Required', `is empty; add one of ${names.join(', ')}`);
    for (const name of others)
      this.child(name).report('Forbidden', `cannot stand beside ${first}; remove one`);
  }
}
