import { worstOf } from '../../api/conditions.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { Destination } from '../../resolver/ports.ts';
import type { Order, Runner, Standing } from '../fleet.ts';
import { RemoteFleet } from '../remote-fleet.ts';
import { CellController, type Member } from './cell-controller.ts';
import { cellBlocker } from './cell-status.ts';
import { cellServes } from './connection.ts';

/** Pushes to the API server of each `Cell`. */
export class DirectFleet extends RemoteFleet {
  readonly #cells = new CellController(this.demand, this.notify);

  start(): Promise<void> {
    return this.#cells.start();
  }

  standings(order: Order): Standing[] {
    return this.#serving(order.destination, order.namespace).map(({ cell, connection, health }) => {
      const { name } = cell.metadata;
      if (!health) return { name };
      const outage = cellBlocker(name, health);
      if (!connection?.outlet.synced) return { name, live: false, blocker: outage };
      const { missing, blocker, report } = connection.outlet.progress(order);
      // Data alone needs no refgate on the cell.
      const relevant = 'city' in order.destination || health.failure ? outage : undefined;
      return {
        name,
        live: !relevant,
        missing: missing.length > 0 ? missing : undefined,
        blocker: worstOf([blocker, relevant]),
        report,
      };
    });
  }

  leftovers(order: Order): string[] {
    const serving = new Set(this.#serving(order.destination, order.namespace).map(({ cell }) => cell));
    return this.#cells
      .members()
      .filter(({ cell, connection }) =>
        connection?.outlet.synced ? connection.outlet.holds(order) : serving.has(cell),
      )
      .map(({ cell }) => cell.metadata.name);
  }

  runners(deployment: WorkloadDeployment): Runner[] {
    return this.#serving({ city: deployment.spec.cityCode }, deployment.metadata.namespace ?? '').flatMap(
      ({ connection }) => {
        const address = connection?.outlet.addressOf(deployment);
        return connection && address ? [{ client: connection.client, address }] : [];
      },
    );
  }

  #serving(destination: Destination, namespaceName: string): Member[] {
    const namespace = this.demand.view.namespace(namespaceName);
    return this.#cells
      .members()
      .filter(({ cell }) => namespace && cellServes(cell, destination, namespace))
      .sort((a, b) => (a.cell.metadata.name < b.cell.metadata.name ? -1 : 1));
  }
}
