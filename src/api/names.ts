import { fingerprint } from './canonical.ts';

/** A DNS-1035 label of at most `maxLength` that starts like `text` and is unique to `identity`. */
export function hashedName(text: string, identity: unknown, maxLength: number): string {
  const stem = text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^[^a-z]/, 'w$&');
  return `${stem.slice(0, maxLength - 9).replace(/-$/, '')}-${fingerprint(identity).slice(0, 8)}`;
}

/** The text itself if it can be a label's value, else a stand-in. */
export function labelValue(text: string): string {
  return /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/.test(text) ? text : hashedName(text, text, 63);
}
