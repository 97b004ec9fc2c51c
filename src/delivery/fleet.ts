import type { SourceName } from '../api/sources.ts';
import type { CellStanding, WorkloadDeployment } from '../api/workload-deployment.ts';
import type { Address, KubeClient } from '../kube/client.ts';
import type { DeliveryBackend, Destination } from '../resolver/ports.ts';

/** What a consumer wants of the cells where it is placed. */
export interface Order {
  readonly consumer: string;
  readonly namespace: string;
  readonly destination: Destination;
  /** The companions that it waits for. */
  readonly sources: readonly SourceName[];
  /** True to count a copy as missing until it has the latest content, not merely the version that was claimed. */
  readonly latest?: boolean;
}

/** How an order stands in one cell. Only the name is known while the first contact with the cell is under way. */
export type Standing = CellStanding | { readonly name: string; readonly live?: undefined };

/** Whether the data is in every cell that can take it. A cell that is out must not hold the others back. */
export function hasLanded(standings: readonly Standing[]): boolean {
  return standings.every(
    (standing) => standing.live !== undefined && (!standing.missing || standing.blocker !== undefined),
  );
}

/** A StatefulSet that runs a WorkloadDeployment in one cell. */
export interface Runner {
  readonly client: KubeClient;
  readonly address: Address;
}

/**
 * A back end as the project role needs it. Besides companions, it delivers each resolved
 * WorkloadDeployment of its `ProjectView`, and says how things stand in the cells.
 */
export interface Fleet extends DeliveryBackend {
  /** Call once every live consumer has made its claims: from then on, what nobody claims is deleted. */
  start(): Promise<void>;
  /** Hears which consumer's standing may have changed. Undefined means any. */
  onChange(listener: (consumer: string | undefined) => void): void;
  /** Says where a consumer of data alone is placed, so that copies stay while its old Pods there use them. */
  place(consumer: string, destination: Destination | undefined): void;
  standings(order: Order): Standing[];
  /** The cells that hold, or may hold, the order's WorkloadDeployment or a copy of its sources that nobody claims. */
  leftovers(order: Order): string[];
  /** Those that can be read past every cache. */
  runners(deployment: WorkloadDeployment): Runner[];
}
