import type { WorkloadDeployment } from '../api/workload-deployment.ts';
import type { Companion, Destination } from '../resolver/ports.ts';
import type { Fleet, Order, Runner, Standing } from './fleet.ts';
import { Demand } from './outlet/demand.ts';
import type { ProjectView } from './project-view.ts';

/** What the back ends that copy have in common: they collect the demand, and their outlets meet it. */
export abstract class RemoteFleet implements Fleet {
  readonly copies = true;
  protected readonly demand: Demand;
  readonly #listeners: ((consumer: string | undefined) => void)[] = [];

  constructor(view: ProjectView) {
    this.demand = new Demand(view);
  }

  sync(companion: Companion): void {
    this.demand.sync(companion);
  }

  place(consumer: string, destination: Destination | undefined): void {
    this.demand.place(consumer, destination);
  }

  onChange(listener: (consumer: string | undefined) => void): void {
    this.#listeners.push(listener);
  }

  protected readonly notify = (consumer: string | undefined): void => {
    for (const listener of this.#listeners) listener(consumer);
  };

  abstract start(): Promise<void>;
  abstract standings(order: Order): Standing[];
  abstract leftovers(order: Order): string[];
  abstract runners(deployment: WorkloadDeployment): Runner[];
}
