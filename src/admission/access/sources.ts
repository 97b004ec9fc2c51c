import { sourceResources } from '../../api/resources.ts';
import { SOURCE_KINDS, type SourceKind, type SourceName } from '../../api/sources.ts';
import { type Author, type Refusal, refusalOf } from './author.ts';

export interface Unreadable<T> extends Refusal {
  reference: T;
}

const HINT_MS = 60_000;
const MAX_HINTS = 4096;

/** Who was lately refused `list`. It only chooses which review goes first, and never stands in for one. */
export class ListHints {
  readonly #refusedAt = new Map<string, number>();

  wasRefused(key: string): boolean {
    return performance.now() - (this.#refusedAt.get(key) ?? -Infinity) < HINT_MS;
  }

  note(key: string, refused: boolean): void {
    if (this.#refusedAt.size >= MAX_HINTS) this.#refusedAt.clear();
    if (refused) this.#refusedAt.set(key, performance.now());
    else this.#refusedAt.delete(key);
  }
}

/** The sources that the author may neither `get` by name nor `list`, found with the fewest reviews. */
export async function unreadable<T extends SourceName>(
  author: Author,
  namespace: string,
  references: readonly T[],
  hints?: ListHints,
): Promise<Unreadable<T>[]> {
  const ofKind = async (kind: SourceKind): Promise<Unreadable<T>[]> => {
    const sources = references.filter((reference) => reference.kind === kind);
    const collection = { group: '', version: 'v1', resource: sourceResources[kind].plural, namespace };
    const hint = `${kind}/${namespace}/${author.name}`;
    const list = async (): Promise<Refusal | undefined> => {
      const refusal = await refusalOf(author, { verb: 'list', ...collection });
      hints?.note(hint, refusal !== undefined);
      return refusal;
    };

    const listFirst = sources.length > 1 && !hints?.wasRefused(hint);
    const early = listFirst ? await list() : undefined;
    if (listFirst && !early) return [];
    const answers = await Promise.all(
      sources.map(({ name }) => refusalOf(author, { verb: 'get', ...collection, name })),
    );
    const listing = early ?? (answers.some(Boolean) ? await list() : undefined);
    if (!listing) return [];
    return sources.flatMap((reference, index) => {
      const answer = answers[index];
      return answer ? [{ reference, error: answer.error ?? listing.error }] : [];
    });
  };
  return (await Promise.all(SOURCE_KINDS.map(ofKind))).flat();
}
