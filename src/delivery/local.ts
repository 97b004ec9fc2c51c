import type { WorkloadDeployment } from '../api/workload-deployment.ts';
import type { Fleet, Order, Runner, Standing } from './fleet.ts';
import type { ProjectView } from './project-view.ts';

/** The project is its own cell, and each source its own companion. So nothing is ever written. */
export class LocalFleet implements Fleet {
  readonly copies = false;
  readonly #view: ProjectView;

  constructor(view: ProjectView) {
    this.#view = view;
  }

  sync(): void {}

  place(): void {}

  async start(): Promise<void> {}

  onChange(listener: (consumer: string) => void): void {
    this.#view.deployments.onChange(({ metadata, status }, { previous }) => {
      if (status?.report || previous?.status?.report) listener(`${metadata.namespace}/${metadata.name}`);
    });
  }

  standings({ consumer, destination }: Order): Standing[] {
    const { name, city } = this.#view.config.cell;
    if ('city' in destination && city !== undefined && city !== destination.city) return [];
    return [{ name, live: true, report: this.#view.deployments.get(consumer)?.status?.report }];
  }

  leftovers(): string[] {
    return [];
  }

  runners({ metadata }: WorkloadDeployment): Runner[] {
    return [{ client: this.#view.client, address: metadata }];
  }
}
