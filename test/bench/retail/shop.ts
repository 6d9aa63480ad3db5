import type { JsonObject } from '#contracts';
import { Downstream } from '../../../apps/demo/src/downstream.js';
import type { Call, Database } from './data.js';
import { OPERATIONS } from './operations.js';

/** Serves the database, and records every call under a receipt that its answer carries. */
export class Shop extends Downstream {
  readonly received = new Map<string, Call>();

  constructor(database: Database) {
    super();
    for (const [tool, operation] of Object.entries(OPERATIONS)) {
      const [method = '', url = ''] = operation.route.split(' ');
      this.server.route<{ Params: JsonObject; Querystring: JsonObject; Body?: JsonObject }>({
        method,
        url,
        handler: ({ params, query, body }, reply) => {
          const args = { ...params, ...query, ...body };
          const receipt = `receipt-${this.received.size + 1}`;
          this.received.set(receipt, { tool, arguments: args });
          const answer = operation.answer(database, args);
          void reply.code(answer.status).send({ receipt, answer });
        },
      });
    }
  }
}
