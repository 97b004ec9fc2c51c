import type { Config } from '../api/config/config.ts';
import type { Credentials } from '../kube/credentials.ts';
import type { Scope } from './scope.ts';

export interface RoleContext {
  readonly config: Config;
  /** For the cluster that this process runs in. */
  readonly credentials: Credentials;
  readonly scope: Scope;
  /** Names this replica in leases. */
  readonly replica: string;
}

/** One of the three jobs of `refgate serve`. */
export interface Role {
  /** Settles once the scope has ended and the role has drained. A rejection ends the process. */
  run(): Promise<void>;
  /** A replica that waits to lead is ready. */
  ready(): boolean;
}
