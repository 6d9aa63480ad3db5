import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { SECOND, toMilliseconds } from '#contracts';
import { digestJson } from '#crypto';
import { failure, timedOut } from '../causes.js';
import type { ConnectorKind, ConnectorCall, CallResult } from '../connector.js';
import { isLate } from '../errands.js';
import { resultOf } from '../result-of.js';
import { compose } from './compose.js';
import { findingOf, type SmtpError } from './findings.js';
import { Submission } from './submission.js';

@Injectable()
export class SmtpConnector implements ConnectorKind, OnApplicationShutdown {
  /**
   * Submissions that `sendBy` overtook. The next attempt, revalidated, goes on from there: a server that is slow
   * to greet or to check a password would otherwise never get a message.
   */
  readonly #paused = new LRUCache<string, Submission>({
    max: 100,
    ttl: 15 * SECOND,
    ttlAutopurge: true,
    dispose: (submission, _key, why) => why !== 'delete' && submission.abort(timedOut()),
  });

  async send(errand: ConnectorCall): Promise<CallResult> {
    const { idempotencyKey, tool, credential } = errand;
    const { login, certificate } = credential?.reveal() ?? {};
    const key = digestJson({ idempotencyKey, version: tool.version, login, certificate });
    const submission = this.#paused.get(key) ?? new Submission(compose(errand));
    this.#paused.delete(key);

    const timeout = toMilliseconds(tool.connector.timeout);
    const timer = setTimeout(() => submission.abort(timedOut()), timeout);
    try {
      while (!submission.isDone) {
        if (isLate(errand)) {
          this.#paused.set(key, submission);
          return { kind: 'stale' };
        }
        await submission.advance(errand);
      }
    } catch (error) {
      submission.abort(error as Error);
      return findingOf(error as SmtpError, submission, errand);
    } finally {
      clearTimeout(timer);
    }
    submission.quit();
    const { id, recipients } = submission.message;
    const result = resultOf({ messageId: id, recipients: recipients.length }, errand);
    return { kind: 'succeeded', result, externalId: id };
  }

  onApplicationShutdown(): void {
    for (const submission of this.#paused.values()) submission.abort(failure('ECONNABORTED'));
    this.#paused.clear();
  }
}
