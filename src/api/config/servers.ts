import * as Type from 'typebox';
import { Struct } from '../schema.ts';

const { Optional } = Type;

/** The top-level keys of the listeners. */
export const serverKeys = {
  webhookServer: Struct(
    {
      host: Type.String({ default: '', description: 'The address to listen on. Empty means all.' }),
      port: Type.Integer({ default: 9443, minimum: 0, maximum: 65535 }),
      clientCAName: Optional(
        Type.String({
          description: "A CA file in `certDir` that must have signed the caller's certificate.",
        }),
      ),
      pathToken: Type.Boolean({
        default: true,
        description:
          'Without `clientCAName`, callers must present a token that refgate adds to its registered paths.',
      }),
      drainSeconds: Type.Number({
        default: 5,
        minimum: 0,
        description: 'How long the server goes on answering after it is told to stop.',
      }),
      bodyLimitBytes: Type.Integer({
        default: 7 * 1024 * 1024,
        minimum: 1,
        description: 'The largest AdmissionReview that is read.',
      }),
      maxPendingReviews: Type.Integer({
        default: 4096,
        minimum: 1,
        description: 'How many references may await an access review before requests are shed.',
      }),
      tls: Struct(
        {
          certDir: Optional(Type.String({ description: 'A folder with a certificate that you supply.' })),
          certName: Type.String({ default: 'tls.crt' }),
          keyName: Type.String({ default: 'tls.key' }),
          secretRef: Optional(Struct({ name: Type.String(), namespace: Optional(Type.String()) })),
        },
        { default: {} },
      ),
    },
    { default: {} },
  ),
  metricsServer: Struct(
    {
      bindAddress: Type.String({
        default: '0',
        pattern: '^(0|.*:\\d{1,5})$',
        description:
          '`host:port` of a plain HTTP listener for `/metrics`, `/healthz` and `/readyz`. `"0"` is off.',
      }),
    },
    { default: {} },
  ),
};
