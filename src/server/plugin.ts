import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FastifyError, FastifyInstance } from 'fastify';
import { type AdmissionOptions, admissionHandler } from '../admission/handler.ts';
import { WebhookPath } from '../admission/registration.ts';
import { MalformedReview } from '../admission/review.ts';

export interface PluginOptions extends AdmissionOptions {
  /** Hears of a caller that hung up before its answer. */
  onAbandoned?(token: string | undefined): void;
}

interface Route {
  Params: { token?: string };
  Querystring: { timeout?: string };
}

/**
 * Serves the webhook's paths. Its parser and error handler stay inside the plug-in.
 * It does not ask who calls: the host must let only the API server through.
 */
export async function admissionPlugin(app: FastifyInstance, options: PluginOptions): Promise<void> {
  const admit = admissionHandler(options);
  const bodyLimit = options.config.webhookServer.bodyLimitBytes;

  // Fastify's own parser refuses `__proto__`, which is a legal key in a map.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, body, done) => {
    let parsed: unknown;
    try {
      parsed = JSON.parse(body.toString());
    } catch {
      return done(new MalformedReview({ field: '', message: 'is not JSON' }));
    }
    done(null, parsed);
  });

  const advice = new Map([
    [413, `the body is larger than the limit of ${bodyLimit} bytes (webhookServer.bodyLimitBytes)`],
    [415, 'the content type must be application/json'],
  ]);
  app.setErrorHandler(({ statusCode: code = 500, message }: FastifyError, _request, reply) => {
    // The API server shows a Status to its own client, and hides any other body.
    reply.code(code).send({
      apiVersion: 'v1',
      kind: 'Status',
      status: 'Failure',
      code,
      message: advice.get(code) ?? message,
    });
  });

  const endOfTurn = sharedTurn();
  for (const path of Object.values(WebhookPath)) {
    const mode = path === WebhookPath.warn ? 'warn' : 'enforce';
    app.post<Route>(`${path}/:token?`, { bodyLimit }, async ({ body, params: { token }, query, socket }) => {
      // Under load, reading every waiting request before deciding any nearly halves the cost of each.
      await endOfTurn();
      const timeoutSeconds = Math.min(Number.parseInt(query.timeout ?? '', 10), 30) || undefined;
      const review = await admit(body, { mode, timeoutSeconds, token, remoteAddress: socket.remoteAddress });
      if (socket.destroyed) options.onAbandoned?.(token);
      return review;
    });
  }
}

/** Waits for the end of the event loop's turn, with one promise for all who ask during it. */
function sharedTurn(): () => Promise<void> {
  let turn: Promise<void> | undefined;
  return () => {
    turn ??= nextTurn().then(() => {
      turn = undefined;
    });
    return turn;
  };
}
