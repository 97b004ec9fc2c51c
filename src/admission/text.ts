const MAX_SHOWN = 320;

/** A user's text, made safe for a terminal, a log line or a Warning header. */
export function shown(text: string): string {
  const short = text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
  return short.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

export function quoted(text: string): string {
  return `"${shown(text).replaceAll('"', '\\"')}"`;
}
