import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

const NOTE =
  'The customer wrote that this invoice was paid on the third, from the account of their parent company.';

/** The API that both sides call. It does no work, and counts what it takes. */
export class Downstream {
  readonly secret = `sk_${randomUUID()}`;
  received = 0;
  url;
  /** Added to the answer to a write. */
  padding;
  readonly #server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    request.resume().on('end', () => {
      if (request.headers.authorization !== `Bearer ${this.secret}`) return response.writeHead(401).end();
      const note = request.method === 'GET' ? NOTE : this.padding;
      response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ id: `a-${++this.received}`, note }));
    });
  });

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
  }

  /** Runs a measurement, and fails it unless each call that it counted arrived here once. */
  async witness(measure) {
    const before = this.received;
    const figures = await measure();
    if (this.received - before !== figures.count)
      throw new Error(`${figures.count} calls were counted, but ${this.received - before} arrived.`);
    return figures;
  }

  close() {
    this.#server.close().closeAllConnections();
  }
}
