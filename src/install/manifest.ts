import type { ObjectMeta } from '../api/objects.ts';
import { type ApiResource, resource } from '../api/resources.ts';

export type Manifest = { apiVersion: string; kind: string; metadata: ObjectMeta } & Record<string, unknown>;

/** Holds for every kind that refgate ships. */
export function resourceOf({ apiVersion, kind }: Manifest): ApiResource<Manifest> {
  return resource(apiVersion, kind, `${kind.toLowerCase().replace(/y$/, 'ie')}s`);
}
