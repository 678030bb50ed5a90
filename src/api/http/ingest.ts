import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import type { ReadOptions } from '../../../ingestors/formats/openlineage/facets.js';
import { readEvent } from '../../../ingestors/formats/openlineage/index.js';
import { readSnapshot } from '../../../ingestors/formats/snapshot/index.js';
import { answerTo, Forbidden, InvalidInput, messageOf, Unavailable } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import type { Caller } from '../../model/access/roles.js';
import { refuse } from '../../model/facts/input.js';
import type { Observation } from '../../model/facts/reports.js';
import { withinLimits } from '../../model/facts/size.js';
import { namingOf } from '../../store/journal/head.js';
import { Confinement } from '../access/confinement.js';
import type { Headwater } from '../service/headwater.js';
import { Bodies } from './bodies.js';
import { INTERNAL_ERROR } from './errors.js';
import type { Metrics } from './metrics.js';

/** How many events of a batch are read before other requests get a turn. */
const READ_AT_ONCE = 100;

/** The reply that OpenLineage specifies for a batch, with repeats and warnings added. */
interface BatchReply {
  status: 'success' | 'partial_success';
  summary: Record<'received' | 'successful' | 'failed' | 'retriable' | 'non_retriable' | 'duplicates', number>;
  failed_events: { index: number; reason: string; retriable: boolean }[];
  warnings: { index: number; message: string }[];
}

class Intake {
  constructor(
    private readonly headwater: Headwater,
    private readonly metrics: Metrics,
    private readonly log: Logger,
  ) {}

  async one(
    caller: Caller,
    read: (options: ReadOptions) => Observation,
  ): Promise<{ duplicate: boolean; warnings: string[] }> {
    try {
      const { heads, settings } = this.headwater;
      const confinement = Confinement.of(caller, namingOf(heads.head));
      const observation = withinLimits(
        read({
          stripsLiterals: settings.stripSqlLiterals,
          mayWrite: confinement?.allows.bind(confinement),
        }),
      );
      confinement?.checkObservation(observation);
      const [duplicate = false] = await Promise.all(this.headwater.writer.observe([observation], caller.actor));
      this.metrics.countFact(duplicate ? 'duplicate' : 'accepted');
      return { duplicate, warnings: observation.warnings };
    } catch (error) {
      this.metrics.countFact(error instanceof InvalidInput || error instanceof Forbidden ? 'refused' : 'failed');
      throw error;
    }
  }

  async batch(caller: Caller, events: unknown): Promise<BatchReply> {
    if (!Array.isArray(events)) refuse('A batch', 'a list of events', events);
    if (events.length > LIMITS.eventsPerBatch) {
      throw new InvalidInput(`The batch has ${events.length} events; the limit is ${LIMITS.eventsPerBatch}.`);
    }
    const outcomes: Promise<{ duplicate: boolean; warnings: string[] } | { error: unknown }>[] = [];
    for (const [index, event] of events.entries()) {
      outcomes.push(this.one(caller, (options) => readEvent(event, options)).catch((error: unknown) => ({ error })));
      if (index % READ_AT_ONCE === READ_AT_ONCE - 1) await nextTurn();
    }

    const [failed, warnings]: [BatchReply['failed_events'], BatchReply['warnings']] = [[], []];
    let duplicates = 0;
    for (const [index, outcome] of (await Promise.all(outcomes)).entries()) {
      if ('error' in outcome) {
        failed.push({ index, reason: this.reasonOf(outcome.error), retriable: outcome.error instanceof Unavailable });
      } else {
        for (const message of outcome.warnings) warnings.push({ index, message });
        if (outcome.duplicate) duplicates += 1;
      }
    }
    const retriable = failed.filter((failure) => failure.retriable).length;
    // Clients try again by the status, and do not read the list.
    if (retriable > 0 && retriable === events.length) throw new Unavailable(failed[0]?.reason);
    const received = events.length;
    return {
      status: failed.length === 0 ? 'success' : 'partial_success',
      summary: {
        received,
        successful: received - failed.length,
        failed: failed.length,
        retriable,
        non_retriable: failed.length - retriable,
        duplicates,
      },
      failed_events: failed,
      warnings,
    };
  }

  private reasonOf(error: unknown): string {
    if (answerTo(error)) return messageOf(error);
    this.log.error(error);
    return INTERNAL_ERROR;
  }
}

export async function registerIngest(
  app: FastifyInstance,
  headwater: Headwater,
  metrics: Metrics,
  log: Logger,
): Promise<void> {
  const [intake, bodies] = [new Intake(headwater, metrics, log), new Bodies()];
  await app.register(async (routes) => {
    routes.removeAllContentTypeParsers();
    routes.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
    routes.addHook('preHandler', async () => headwater.checkServing());
    const options = { bodyLimit: LIMITS.ingestBodyBytes };

    routes.post('/api/v1/lineage', options, (request, reply) =>
      bodies.use(request, async (event) => {
        if (Array.isArray(event)) {
          throw new InvalidInput('This route takes one event. Send a list to /api/v1/lineage/batch.');
        }
        const outcome = await intake.one(request.caller, (reading) => readEvent(event, reading));
        reply.code(201);
        return outcome;
      }),
    );
    routes.post('/api/v1/lineage/batch', options, (request) =>
      bodies.use(request, (events) => intake.batch(request.caller, events)),
    );
    routes.post<{ Querystring: { force?: string } }>('/api/v1/snapshots', options, (request, reply) =>
      bodies.use(request, async (snapshot) => {
        const force = request.query.force === 'true';
        const outcome = await intake.one(request.caller, ({ stripsLiterals }) =>
          readSnapshot(snapshot, { force, stripsLiterals }),
        );
        reply.code(201);
        return outcome;
      }),
    );
  });
}
