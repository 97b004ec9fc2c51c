/** Controls, line separators and the marks that reorder text. */
const UNPRINTABLE = /(?!\n)[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

/** One line that cannot move the cursor, set a colour or reorder what follows. */
export function printable(text: string): string {
  return escapeControls(text.replace(/[\t\r\n]+/g, ' '));
}

/** Keeps line feeds. The escapes are JSON's, so JSON stays valid and means the same. */
export function escapeControls(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function printLines(lines: readonly string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.map(printable).join('\n')}\n`);
}

/** A remark on standard error, which keeps it out of piped output. */
export function remark(message: string): void {
  process.stderr.write(`refgate: ${printable(message)}\n`);
}
