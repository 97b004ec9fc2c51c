import type { Fleet } from '../delivery/fleet.ts';
import type { ProjectView } from '../delivery/project-view.ts';
import type { Resolver } from '../resolver/resolver.ts';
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
}

/** A status waits this long for the changes that tend to follow, so that they cost one write. */
export const STATUS_DELAY_MS = 25;
