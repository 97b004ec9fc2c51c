import { Gauge } from 'prom-client';
import { metricGroup } from '../../runtime/metrics.ts';

export const certificateMetrics = metricGroup((registers) => ({
  expiry: new Gauge({
    name: 'refgate_certificate_expiry_timestamp_seconds',
    help: 'When the certificate that the webhook serves expires.',
    registers,
  }),
}));
