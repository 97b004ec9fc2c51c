import type { Field } from './field.ts';

/** How many length-prefixed parts each type of public key has, its name included (RFC 4253, 5656, 8709). */
const PARTS = new Map([
  ['ssh-rsa', 3],
  ['ssh-dss', 5],
  ['ssh-ed25519', 2],
  ['ecdsa-sha2-nistp256', 3],
  ['ecdsa-sha2-nistp384', 3],
  ['ecdsa-sha2-nistp521', 3],
  ['sk-ssh-ed25519@openssh.com', 3],
  ['sk-ecdsa-sha2-nistp256@openssh.com', 4],
]);

/** Messages never quote a line: it could be a private key, pasted by mistake. */
export function checkSshKeys(text: string, field: Field): void {
  field.each(text.split('\n'), (line, at) => {
    if (line.trim() === '') return;
    const colon = line.indexOf(':');
    if (colon < 0) return at.report('Invalid', 'has no colon; write the line as username:public key');
    if (line.slice(0, colon).trim() === '')
      at.report('Required', 'has no username; add one before the colon');
    if (!isPublicKey(line.slice(colon + 1))) {
      at.report(
        'Invalid',
        'has no valid SSH public key; paste the whole line of the .pub file after the colon',
      );
    }
  });
}

/** A line of `authorized_keys`, where options may come before the key and a comment after it. */
function isPublicKey(line: string): boolean {
  const words = line.split(/\s+/);
  const start = words.findIndex((word) => PARTS.has(word));
  const [type = '', encoded = ''] = start < 0 ? [] : words.slice(start);
  const blob = Buffer.from(encoded, 'base64');
  const parts: Buffer[] = [];
  let offset = 0;
  while (parts.length < (PARTS.get(type) ?? 0) && offset + 4 <= blob.length) {
    const end = offset + 4 + blob.readUInt32BE(offset);
    parts.push(blob.subarray(offset + 4, end));
    offset = end;
  }
  return offset === blob.length && parts.length === PARTS.get(type) && parts[0]?.toString() === type;
}
