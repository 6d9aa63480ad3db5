import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import { feedbackOf, notifyRole, Problem, Text, validate, type RelayedRejection } from '#contracts';
import { Database } from '#database';
import { isFitToApprove } from '#domain';
import { Events, hasRole, type Person } from '#service';
import { PlansService } from '../../plans/plans.service.js';
import { VotesService } from '../../requests/votes.service.js';
import type { SlackApp } from './apps.js';
import type { SlackLinkRow } from './link.entity.js';
import { SlackLinks } from './links.js';
import { answerIn, type Answer } from './signatures.js';

export interface Click {
  account: string;
  value: string;
  /** What the person had typed for the agent. */
  message: string | undefined;
}

const ROLES_TO_REJECT = { extension: undefined, elevation: 'admin', proposal: 'policy-admin' } as const;

/** A click proves no second factor. It keeps the sign-in that made the link, so that revoking that voids the vote. */
const personOf = ({ tenant, user, roles, authentication }: SlackLinkRow, slack: string): Person => ({
  tenant,
  user,
  roles,
  authentication: { ...authentication, methods: [], mfa: false, slack },
  client: undefined,
  mayApprove: true,
});

/** Turns a click into an answer, which then meets every check that one from the console does. */
@Injectable()
export class SlackClicks {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly events: Events,
    private readonly links: SlackLinks,
    private readonly votes: VotesService,
    private readonly plans: PlansService,
  ) {}

  /**
   * Resolves with what to tell the person, unless the message's own update will say it.
   * @throws Problem if the click does not count
   */
  async take(tenant: string, app: SlackApp, { account, value, message }: Click): Promise<string | undefined> {
    await this.view.catchUp([tenant]);
    const link = await this.links.find({ tenant, account });
    if (!link) throw new Problem('forbidden', 'This Slack account is not linked to anyone in Writ.');
    const user = this.view.of(tenant).user(link.user);
    if (!user || !isFitToApprove(user))
      throw new Problem('forbidden', 'You cannot answer from Slack for now.');
    const answer = answerIn(app, link.id, value);
    if (!answer) throw new Problem('forbidden', 'This button was not made for you, or is out of date.');

    const person = personOf(link, `${link.workspace}/${account}`);
    if (answer.verb === 'reject') {
      await this.#reject(person, answer, validate(Text.optional(), feedbackOf(message)));
      return undefined;
    }
    // This refuses the vote if a passkey or a step-up has become due since the button was made.
    const { id, fingerprint } = answer;
    const [item] = await this.votes.approve(person, { requests: [{ id, fingerprint }] });
    return item?.status === 'pending' ? 'It still waits for someone else.' : undefined;
  }

  async #reject(
    person: Person,
    { kind, id, fingerprint }: Answer,
    message: string | undefined,
  ): Promise<unknown> {
    if (kind === 'approval') return this.votes.reject(person, { requests: [{ id, fingerprint }], message });
    if (kind === 'plan') return this.plans.answer(person, id, 'rejected', { fingerprint, message });

    const role = ROLES_TO_REJECT[kind];
    if (role && !hasRole(person, role))
      throw new Problem(
        'forbidden',
        `This needs the role ${role}. If it is new to you, open Account in Writ once.`,
      );
    // The link's roles may be old, so the directory must still agree.
    if (role && !this.view.of(person.tenant).user(person.user)?.roles.includes(notifyRole(role)))
      throw new Problem('forbidden', 'You are no longer asked about this in Slack. Open it in Writ.');
    // These kinds keep no sign-in with their answer, so the comment says where it came from.
    const comment = `Rejected in Slack, by ${person.authentication.slack ?? ''}.`;
    const rejection: RelayedRejection = { kind, id, fingerprint, by: person, comment, message };
    return this.database.transaction((tx) => {
      tx.emit(this.events.notice('declined', id, rejection));
    });
  }
}
