import type { Static } from 'typebox';
import type { LabelSelectorSchema } from './schema.ts';

export type LabelSelector = Static<typeof LabelSelectorSchema>;
type Requirement = NonNullable<LabelSelector['matchExpressions']>[number];

const NAME = '[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?';
const KEY = `(?:[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?/)?${NAME}`;
const PRESENCE = new RegExp(`^(!?) ?(${KEY})$`);
const EQUALITY = new RegExp(`^(${KEY}) ?(==?|!=) ?(${NAME}|)$`);
const MEMBERSHIP = new RegExp(`^(${KEY}) (in|notin) ?\\( ?(${NAME}(?: ?, ?${NAME})*) ?\\)$`);
const MAX_LENGTH = 4096;

/**
 * Reads kubectl's selector syntax. Blank text is refused rather than taken for "everything":
 * a template variable that rendered empty must not send Secrets to every cell.
 */
export function parseSelector(
  text: string,
): { selector: LabelSelector; error?: undefined } | { selector?: undefined; error: string } {
  if (text.length > MAX_LENGTH) return { error: `is longer than ${MAX_LENGTH} characters` };
  const matchExpressions: Requirement[] = [];
  for (const part of text.replace(/\s+/g, ' ').split(/,(?![^(]*\))/)) {
    const requirement = parseRequirement(part.trim());
    if (!requirement) {
      return {
        error: `${JSON.stringify(part.trim())} is not a label requirement such as tier=edge or tier in (a,b)`,
      };
    }
    matchExpressions.push(requirement);
  }
  return { selector: { matchExpressions } };
}

function parseRequirement(text: string): Requirement | undefined {
  const [, not, bare] = PRESENCE.exec(text) ?? [];
  if (bare) return { key: bare, operator: not ? 'DoesNotExist' : 'Exists' };
  const [, key, operator, values = ''] = EQUALITY.exec(text) ?? MEMBERSHIP.exec(text) ?? [];
  if (!key) return undefined;
  return {
    key,
    operator: operator === '!=' || operator === 'notin' ? 'NotIn' : 'In',
    values: values.split(',').map((value) => value.trim()),
  };
}

/** An absent selector selects everything. */
export function selects(
  selector: LabelSelector | undefined,
  labels: Readonly<Record<string, string>> = {},
): boolean {
  const label = (key: string): string | undefined => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  const holds = ({ key, operator, values = [] }: Requirement): boolean => {
    const value = label(key);
    if (operator === 'Exists' || operator === 'DoesNotExist')
      return (value !== undefined) === (operator === 'Exists');
    return (value !== undefined && values.includes(value)) === (operator === 'In');
  };
  return (
    Object.entries(selector?.matchLabels ?? {}).every(([key, value]) => label(key) === value) &&
    (selector?.matchExpressions ?? []).every(holds)
  );
}
