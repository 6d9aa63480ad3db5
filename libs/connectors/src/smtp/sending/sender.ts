import { LRUCache } from 'lru-cache';
import { SECOND, toMilliseconds } from '#contracts';
import { digestJson } from '#crypto';
import { isLate } from '../../shared/sending/call.js';
import { failure, timedOut } from '../../shared/sending/causes.js';
import { resultOf } from '../../shared/sending/results.js';
import type { Sender, SenderHost, ConnectorCall, CallResult } from '../../shared/sending/sender.js';
import { judgeError, type SmtpError } from './call-results.js';
import { compose } from './compose.js';
import { Submission } from './submission.js';

export class SmtpSender implements Sender {
  /**
   * Submissions that were paused because `sendBy` passed. The next attempt, revalidated, resumes one: a server that is
   * slow to greet or to check a password would otherwise never get a message.
   */
  readonly #paused = new LRUCache<string, Submission>({
    max: 100,
    ttl: 15 * SECOND,
    ttlAutopurge: true,
    dispose: (submission, _key, why) => why !== 'delete' && submission.abort(timedOut()),
  });

  readonly #stopping: AbortSignal;

  constructor({ lifecycle }: SenderHost) {
    this.#stopping = lifecycle.stopping;
    this.#stopping.addEventListener('abort', () => {
      for (const submission of this.#paused.values()) submission.abort(failure('ECONNABORTED'));
      this.#paused.clear();
    });
  }

  async send(call: ConnectorCall): Promise<CallResult> {
    const { idempotencyKey, tool, credential } = call;
    const { login, certificate } = credential?.reveal() ?? {};
    const key = digestJson({ idempotencyKey, version: tool.version, login, certificate });
    const submission = this.#paused.get(key) ?? new Submission(compose(call));
    this.#paused.delete(key);

    const timeout = toMilliseconds(tool.connector.timeout);
    const timer = setTimeout(() => submission.abort(timedOut()), timeout);
    try {
      while (!submission.isDone) {
        if (isLate(call)) {
          if (this.#stopping.aborted) submission.abort(failure('ECONNABORTED'));
          else this.#paused.set(key, submission);
          return { kind: 'stale' };
        }
        await submission.advance(call);
      }
    } catch (error) {
      submission.abort(error as Error);
      return judgeError(error as SmtpError, submission, call);
    } finally {
      clearTimeout(timer);
    }
    submission.quit();
    const { id, recipients } = submission.message;
    const result = resultOf({ messageId: id, recipients: recipients.length }, call);
    return { kind: 'succeeded', result, externalId: id };
  }
}
