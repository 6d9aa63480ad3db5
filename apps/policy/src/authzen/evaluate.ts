import {
  InvalidInput,
  orInvalid,
  reason,
  type Evaluation,
  type EvaluationRequest,
  type JsonObject,
} from '#contracts';
import {
  argumentsOfQuestion,
  assess,
  assessDirect,
  deny,
  meterKey,
  overLimit,
  type Assessment,
  type Authority,
  type Ruling,
  type Situation,
} from '#domain';
import type { Used } from './spending.js';

export interface Circumstances {
  tenant: string;
  authority: Authority;
  now: number;
  /** Of the tenant's grants that are asked about, by id. */
  situations: Map<string, Situation>;
  /** The earlier intents that made a question's call, and whose outcome is unknown. */
  unresolved: Map<EvaluationRequest, string[]>;
}

export function argumentsOf(question: EvaluationRequest, { catalog }: Authority): JsonObject | InvalidInput {
  const definition = catalog.tool(question.action.name)?.definition;
  return definition ? orInvalid(() => argumentsOfQuestion(definition, question)) : {};
}

/** The ruling as if nothing were spent. */
export function rule(
  question: EvaluationRequest,
  { situations, unresolved, ...circumstances }: Circumstances,
): Assessment {
  const {
    subject,
    action: { name: tool },
  } = question;
  const args = argumentsOf(question, circumstances.authority);
  if (args instanceof InvalidInput)
    return deny(reason('invalid_arguments', `${args.message}.`), 'tool', tool);

  if (subject.type === 'user') {
    const session = subject.properties?.session;
    return assessDirect(tool, args, {
      ...circumstances,
      user: subject.id,
      session: typeof session === 'string' ? session : undefined,
    });
  }
  if (subject.type !== 'grant')
    return deny(reason('invalid_intent', 'subject.type must be user or grant.'), 'intent');

  const situation = situations.get(subject.id);
  return situation
    ? assess(
        { tool, arguments: args, untrustedSources: [] },
        { ...situation, unresolved: unresolved.get(question) },
      )
    : deny(reason('outside_authority', 'There is no such grant. Ask the user to start a task.'), 'standing');
}

const LIMIT_UNKNOWN = {
  code: 'limit_unknown',
  message: 'A limit applies, and Writ could not learn in time how much of it is used. Ask again.',
};

/** Only a plain allow is true: an enforcement point may ignore the context, and with it any obligation. */
export function evaluate(ruling: Ruling, used: Used): Evaluation {
  const unknown = ruling.charges.find((charge) => !used.has(meterKey(charge)));
  if (unknown) {
    const decidedBy = { layer: 'limit' as const, name: unknown.source };
    return { decision: false, context: { verdict: 'deny', reason: LIMIT_UNKNOWN, decidedBy } };
  }

  const excess = overLimit(ruling.charges, (charge) => used.get(meterKey(charge)) ?? 0n);
  const { verdict, reason: why, decidedBy, risk, requirements, obligations } = excess ?? ruling;
  const isObliged = Object.keys(obligations).length > 0;
  if (verdict === 'allow' && !isObliged) return { decision: true };

  const unmet = reason(
    'obligation_unmet',
    'The call is allowed only under obligations. Meet them, or send it through Writ.',
  );
  return {
    decision: false,
    context: {
      verdict,
      reason: verdict === 'allow' ? unmet : why,
      decidedBy,
      risk,
      ...(requirements.length > 0 && { requirements }),
      ...(isObliged && { obligations: { ...obligations } }),
    },
  };
}
