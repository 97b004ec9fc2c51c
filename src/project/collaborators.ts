import type { Fleet } from '../delivery/fleet.ts';
import type { ProjectView } from '../delivery/project-view.ts';
import type { Resolver } from '../resolver/resolver.ts';
import type { WorkQueue } from '../runtime/queue.ts';
import type { HashKeyStore } from './rotation/hash-key.ts';
import type { RollPacer } from './rotation/pacer.ts';
import type { SourceProtection } from './rotation/protection.ts';

/** What the controllers of one project work with. */
export interface Collaborators {
  readonly view: ProjectView;
  readonly resolver: Resolver;
  readonly fleet: Fleet;
  readonly hashKeys: HashKeyStore;
  readonly pacer: RollPacer;
  readonly protection: SourceProtection;
  /** The queues between a Workload and its companions. In a burst, they put off records and status for data. */
  readonly peers: Set<WorkQueue>;
}

/** A status waits this long for the changes that tend to follow, so that they cost one write. */
export const STATUS_DELAY_MS = 25;
