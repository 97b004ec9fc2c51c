import { parseSourceKey, SOURCE_KINDS, type SourceId, sourceKey } from '../api/sources.ts';
import type { ProjectView } from '../delivery/project-view.ts';
import { isOlder } from '../kube/versions.ts';
import type { Resolver } from '../resolver/resolver.ts';
import { Priority, WorkQueue } from '../runtime/queue.ts';
import { pause } from '../runtime/scope.ts';

/** Reads a referenced source again when its metadata says that it changed, and until a failed read succeeds. */
export async function followSources(view: ProjectView, resolver: Resolver): Promise<void> {
  const { scope } = view;
  const queue = new WorkQueue({ name: 'sources', concurrency: 8, maxBackoffMs: 5000 }, scope, async (key) => {
    const reading = await resolver.refresh(parseSourceKey(key));
    if (reading?.state === 'failed') throw new Error(reading.error);
    if (reading?.state === 'forbidden') throw new Error('refgate may not read the source');
    return undefined;
  });
  const compare = (source: SourceId, priority: Priority): void => {
    const tracked = resolver.tracked(source);
    if (!tracked) return;
    const { reading } = tracked;
    const seen = view.source(source)?.metadata.resourceVersion;
    const current =
      seen === undefined
        ? reading?.state === 'absent'
        : reading?.state === 'present' && !isOlder(reading.version, seen);
    // A read that is under way may have begun before this change, whatever the last one found.
    if (!current || tracked.busy) queue.add(sourceKey(source), priority);
  };
  for (const kind of SOURCE_KINDS) {
    view.sources[kind].onChange(({ metadata: { namespace = '', name } }) =>
      compare({ kind, namespace, name }, Priority.urgent),
    );
  }
  resolver.onChange(({ source, reading }) => {
    if (reading.state === 'failed' || reading.state === 'forbidden') queue.addAfter(sourceKey(source), 100);
  });
  queue.start();
  // A source that came and went while the watch was down leaves no event, but we may have read it meanwhile.
  while (!scope.signal.aborted) {
    await pause(scope.watchSeconds * 1000, scope.signal);
    for (const source of resolver.allTracked()) compare(source, Priority.low);
  }
}
