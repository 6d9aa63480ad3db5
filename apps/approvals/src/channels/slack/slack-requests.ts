import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { AuthorityView } from '#authority-log';
import { decodeText, InvalidInput, parseOwnJson, Problem, SECOND, validate } from '#contracts';
import { Lifecycle, Log } from '#service';
import { SlackApps, type SlackApp } from './apps.js';
import { MESSAGE_FIELD, replyContent } from './blocks.js';
import { SlackClicks, type Click } from './clicks.js';
import { inert } from './inert.js';
import { SlackLinks } from './links.js';
import { isFromSlack } from './signatures.js';
import { SlackApi } from './slack-api.js';

/** Slack shows an error if it has no answer after three seconds, and never sends a click again. */
const ANSWER_WITHIN = 2 * SECOND;

const SlackId = z.string().regex(/^[A-Z\d]{2,40}$/);

const Command = z.object({
  team_id: SlackId,
  user_id: SlackId,
  user_name: z.string().max(200),
  text: z.string(),
});

const Field = z.object({ [MESSAGE_FIELD]: z.object({ value: z.string().nullish() }) });

const BlockActions = z.object({
  type: z.literal('block_actions'),
  team: z.object({ id: SlackId }),
  user: z.object({ id: SlackId }),
  channel: z.object({ id: SlackId }),
  actions: z.tuple([z.object({ action_id: z.string(), value: z.string().nullish() })]),
  state: z.object({ values: z.object({ [MESSAGE_FIELD]: Field.optional() }) }).optional(),
});

/** The API's own words for these are meant for programs. */
const PLAINLY: Partial<Record<Problem['code'], string>> = {
  passkey_required: 'This needs your passkey. Open it in Writ.',
  step_up_required: 'This needs a second factor. Open it in Writ.',
  already_approved: 'You had approved it already. It waits for someone else.',
  not_pending: 'It had already been answered or cancelled.',
  approval_expired: 'It had already expired.',
};

const refusalOf = (error: unknown): string | undefined =>
  error instanceof Problem && error.status < 500
    ? (PLAINLY[error.code] ?? error.message)
    : error instanceof InvalidInput
      ? `Your message for the agent cannot be used: ${error.message}`
      : undefined;

function assertWorkspace({ workspace }: SlackApp, given: string): void {
  if (given !== workspace)
    throw new Problem('forbidden', "This comes from another workspace than the tenant's.");
}

/** What Slack posts to Writ: a press of a button, or the slash command. */
@Injectable()
export class SlackRequests {
  readonly #underWay = new Set<Promise<void>>();

  constructor(
    private readonly apps: SlackApps,
    private readonly links: SlackLinks,
    private readonly clicks: SlackClicks,
    private readonly api: SlackApi,
    private readonly view: AuthorityView,
    private readonly log: Log,
    lifecycle: Lifecycle,
  ) {
    lifecycle.drainWith(() => Promise.all(this.#underWay));
  }

  /** No request is acted on before the signature has been checked. Slack shows a command's answer to its sender alone. */
  async take(tenant: string, signed: Parameters<typeof isFromSlack>[1]): Promise<string> {
    // Slack tests the certificate with this form, and does not sign it.
    if (/(^|&)ssl_check=1(&|$)/.test(signed.body.toString('latin1'))) return '';
    const app = this.apps.of(tenant);
    if (!app || !isFromSlack(app, signed, Date.now()))
      throw new Problem(
        'unauthenticated',
        "Slack's signature is missing, wrong, or more than five minutes old.",
      );
    const form = Object.fromEntries(new URLSearchParams(decodeText(signed.body)));
    if (form.payload !== undefined) await this.#interaction(tenant, app, form.payload);
    return form.command === undefined ? '' : this.#command(tenant, app, validate(Command, form));
  }

  async #interaction(tenant: string, app: SlackApp, payload: string): Promise<void> {
    const { team, user, channel, actions, state } = validate(BlockActions, parseOwnJson(payload));
    assertWorkspace(app, team.id);
    const [{ action_id: action, value }] = actions;
    // A button that opens the console is reported too.
    if ((action !== 'approve' && action !== 'reject') || !value) return;
    const message = state?.values[MESSAGE_FIELD]?.[MESSAGE_FIELD].value ?? undefined;
    const work = this.#click(tenant, app, channel.id, { account: user.id, value, message }).finally(() =>
      this.#underWay.delete(work),
    );
    this.#underWay.add(work);
    await Promise.race([work, setTimeout(ANSWER_WITHIN, undefined, { ref: false })]);
  }

  /** It never rejects, because it may outlive its request. */
  async #click(tenant: string, app: SlackApp, channel: string, click: Click): Promise<void> {
    const content = await this.clicks.take(tenant, app, click).then(
      (said) => said && replyContent('Your approval counts', said),
      (error: unknown) => {
        const refusal = refusalOf(error);
        if (refusal !== undefined) return replyContent('That did not count', refusal);
        this.log.error('a click in Slack failed', error, { tenant });
        return replyContent('That may not have counted', 'Writ had a fault. Open it in Writ to check.');
      },
    );
    if (!content) return;
    // `call` logs a failure. The reply is of no use later, so it is not tried again.
    await this.api
      .call(app, AbortSignal.timeout(5 * SECOND), ({ chat }) =>
        chat.postEphemeral({ channel, user: click.account, ...content }),
      )
      .catch(() => undefined);
  }

  async #command(tenant: string, app: SlackApp, command: z.infer<typeof Command>): Promise<string> {
    const { team_id: workspace, user_id: account, user_name: name, text } = command;
    assertWorkspace(app, workspace);
    await this.view.catchUp([tenant]);
    const [verb, ...words] = text.trim().toLowerCase().split(/\s+/);
    if (verb === 'unlink') {
      const link = await this.links.find({ tenant, account });
      if (link) await this.links.unlink(link);
      return 'This Slack account is not linked to Writ now.';
    }
    if (verb !== 'link' || words.length === 0)
      return `To link this Slack account, open Account in Writ's console. To undo that, type ${app.command} unlink.`;
    try {
      const { user, code } = await this.links.claim(tenant, words.join(''), account, name);
      return `To link this Slack account to \`${inert(user).replaceAll('`', "'")}\` in Writ, type \`${code}\` in the console, where you began. If that is not you, or someone sent you the command, stop here. Give this code to nobody.`;
    } catch (error) {
      if (error instanceof Problem && error.status < 500) return error.message;
      throw error;
    }
  }
}
