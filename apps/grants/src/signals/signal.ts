import { z } from 'zod';
import {
  Id,
  InvalidInput,
  JsonObject,
  keyword,
  LIMITS,
  RiskSignal,
  SECOND,
  Text,
  validate,
} from '#contracts';
import type { Claims } from '#crypto';

const CAEP = 'https://schemas.openid.net/secevent/caep/event-type/';
const VERIFICATION = 'https://schemas.openid.net/secevent/ssf/event-type/verification';

const Identifier = z.discriminatedUnion(
  'format',
  [
    z.object({ format: z.literal('iss_sub'), iss: Text, sub: Id }),
    z.object({ format: z.literal('opaque'), id: Id }),
    z.object({ format: z.literal('email'), email: Id }),
    z.object({ format: z.literal('phone_number'), phone_number: Id }),
    z.object({ format: z.literal('account'), uri: Id.startsWith('acct:') }),
    z.object({ format: z.literal('uri'), uri: Id }),
    z.object({ format: z.literal('did'), url: Id }),
  ],
  { error: 'must be a subject identifier of RFC 9493' },
);
export type Identifier = z.infer<typeof Identifier>;

const Aliases = z.object({ identifiers: z.array(Identifier).min(1).max(20) });

/** What a subject names, each thing by all of its aliases. A simple subject does not say what kind of thing it is. */
type Subject = Record<'simple' | 'user' | 'session' | 'agent', Identifier[]>;

function aliasesIn(value: unknown): Identifier[] {
  if (value === undefined) return [];
  const given = validate(JsonObject, value);
  return given.format === 'aliases' ? validate(Aliases, given).identifiers : [validate(Identifier, given)];
}

/** Drafts of the Shared Signals Framework, which Okta follows, gave a complex subject no format. */
function readSubject(subject: JsonObject | undefined): Subject {
  if (!subject) throw new InvalidInput('sub_id: is required');
  if ((subject.format ?? 'complex') !== 'complex')
    return { simple: aliasesIn(subject), user: [], session: [], agent: [] };
  const { user, session, agent, application } = subject;
  return {
    simple: [],
    user: aliasesIn(user),
    session: aliasesIn(session),
    agent: aliasesIn(agent ?? application),
  };
}

export type Signal =
  | { type: 'verification' }
  | { type: 'session-revoked'; subject: Subject; at: number; reason: string }
  | {
      type: 'risk-level-change';
      subject: Subject;
      at: number;
      risk: RiskSignal;
      principal: string | undefined;
    };

const Token = z.object({
  jti: Id,
  iat: z.number(),
  sub_id: JsonObject.optional(),
  events: z.record(z.string(), JsonObject),
});

const Event = z.object({
  subject: JsonObject.optional(),
  event_timestamp: z.number().min(0).optional(),
  // A reason that cannot be read must not cost the revocation.
  reason_admin: z.record(z.string(), Text).catch({}),
});

const RiskChange = z.object({
  current_level: keyword(['low', 'medium', 'high']).pipe(RiskSignal),
  principal: z.string().toLowerCase().optional(),
});

/** CAEP counts in seconds. Its drafts' examples, and transmitters built from them, count in milliseconds. */
const toInstant = (timestamp: number): number =>
  Math.round(timestamp > 1e11 ? timestamp : timestamp * SECOND);

/**
 * The events of a verified token. Claims that Writ does not know are left alone, as RFC 8417 asks.
 * @throws InvalidInput
 */
export function readSignals(claims: Claims, now: number): { jti: string; signals: Signal[] } {
  const { jti, iat, sub_id: named, events } = validate(Token, claims);
  const signals = Object.entries(events).flatMap(([type, payload]): Signal[] => {
    if (type === VERIFICATION) return [{ type: 'verification' }];
    if (type !== `${CAEP}session-revoked` && type !== `${CAEP}risk-level-change`) return [];

    const event = validate(Event, payload);
    const subject = readSubject(named ?? event.subject);
    const at = toInstant(event.event_timestamp ?? iat);
    // The latest event wins, so one that is dated in the future would override all others until then.
    if (at > now + LIMITS.requestLead) throw new InvalidInput('event_timestamp: is in the future');
    if (type === `${CAEP}session-revoked`) {
      const reason = event.reason_admin.en ?? Object.values(event.reason_admin)[0];
      return [
        {
          type: 'session-revoked',
          subject,
          at,
          reason: reason ?? 'The identity provider revoked the session.',
        },
      ];
    }
    const { current_level: risk, principal } = validate(RiskChange, payload);
    return [{ type: 'risk-level-change', subject, at, risk, principal }];
  });
  if (signals.length === 0)
    throw new InvalidInput('events: must hold session-revoked, risk-level-change or verification');
  return { jti, signals };
}
