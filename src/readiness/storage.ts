import type {
  V1PersistentVolume,
  V1PersistentVolumeClaim,
} from '@kubernetes/client-node/dist/gen/models/all.js';
import type { Native } from '../api/objects.ts';
import { blocked, failed, progressing, ready, type Snapshot, type Verdict } from './verdict.ts';

export type PersistentVolume = Native<V1PersistentVolume>;
export type Claim = Native<V1PersistentVolumeClaim>;

export function judgeVolume({ object: { status } }: Snapshot<PersistentVolume>): Verdict {
  const { phase = 'Pending', message = `its phase is ${phase}` } = status ?? {};
  if (phase === 'Available' || phase === 'Bound') return ready(phase, message);
  if (phase === 'Failed') return failed('VolumeFailed', message);
  return phase === 'Released' ? blocked(phase, 'its claim is gone') : progressing(phase, message);
}

export function judgeClaim({ object: { spec, status }, storageClass }: Snapshot<Claim>): Verdict {
  if (status?.phase === 'Bound') return ready('Bound', `bound to ${spec?.volumeName}`);
  if (status?.phase === 'Lost') return failed('ClaimLost', `its volume ${spec?.volumeName} is gone`);
  return storageClass?.volumeBindingMode === 'WaitForFirstConsumer' && !spec?.volumeName
    ? ready('WaitForFirstConsumer', 'it binds when a Pod uses it')
    : progressing('Pending', 'waiting for a volume');
}
