import type { ChainLink, DecidedBy, OpenReason, Requirement, Risk, Verdict } from '#contracts';

export interface Decided {
  verdict: Verdict;
  reason: OpenReason;
  decidedBy: DecidedBy;
  risk?: Risk | undefined;
  requirements?: Requirement[] | undefined;
  obligations?: object | undefined;
  hasConsent?: boolean | undefined;
}

export interface Step {
  layer: string;
  name?: string | undefined;
  result: 'passed' | 'denies' | 'asks' | 'not reached';
  detail?: string | undefined;
}

type Layer = Pick<Step, 'layer' | 'name'>;

/** Stands for every agent and grant, where the chain is not known. */
const CHAIN = 'chain';

const unnamed = (...layers: string[]): Layer[] => layers.map((layer) => ({ layer }));

/** In the order in which `decide` goes through them. */
const layersOf = (chain: ChainLink[] | undefined): Layer[] => [
  ...unnamed('standing', 'tool', 'user'),
  ...(chain?.flatMap(({ id, actor }, index) => [
    { layer: 'agent', name: actor },
    { layer: index === 0 ? 'task' : 'delegation', name: id },
  ]) ?? unnamed(CHAIN)),
  ...unnamed('separation', 'recipients', 'risk', 'rule', 'limit', 'floor'),
];

function isDecider({ layer, name }: Layer, decidedBy: DecidedBy): boolean {
  const isGrant = (each: string): boolean => each === 'task' || each === 'delegation';
  if (layer === CHAIN) return decidedBy.layer === 'agent' || isGrant(decidedBy.layer);
  // A schedule's run is a task that stands where a delegation would.
  const isSameLayer = layer === decidedBy.layer || (isGrant(layer) && isGrant(decidedBy.layer));
  return isSameLayer && (name === undefined || name === decidedBy.name);
}

function denialSteps({ decidedBy, reason }: Decided, layers: Layer[]): Step[] {
  const denial: Step = { ...decidedBy, result: 'denies', detail: reason.message };
  const index = layers.findIndex((layer) => isDecider(layer, decidedBy));
  // The denial came from outside `decide`, such as from an approver, so nothing is known about the layers.
  if (index < 0) return [denial];
  return layers.map((layer, at) =>
    at === index ? denial : { ...layer, result: at < index ? 'passed' : 'not reached' },
  );
}

function askingSteps({ verdict, decidedBy, reason, requirements }: Decided): Step[] {
  if (verdict === 'allow' && !requirements?.length) return [];
  if (!requirements?.length) return [{ ...decidedBy, result: 'asks', detail: reason.message }];
  return requirements.map(({ rule, message, role, count, stepUp }) => ({
    ...(rule === undefined ? decidedBy : { layer: rule.startsWith('risk:') ? 'risk' : 'rule', name: rule }),
    result: 'asks',
    detail: `${message}${role === undefined ? '' : ` (${count} of ${role})`}${stepUp ? ' (second factor)' : ''}`,
  }));
}

/** What each layer made of a call. */
export function stepsOf(decided: Decided, chain?: ChainLink[]): Step[] {
  const layers = layersOf(chain);
  if (decided.verdict === 'deny') return denialSteps(decided, layers);

  const asking = askingSteps(decided);
  return layers.flatMap((layer): Step[] => {
    const own = asking.filter((step) => step.layer === layer.layer);
    // If a rule or a risk already asks for approval, `decide` does not go on to the floor.
    const isSkipped =
      layer.layer === 'floor' &&
      asking.some(({ layer, name }) => layer === 'rule' || name?.startsWith('risk:'));
    return own.length > 0 ? own : [{ ...layer, result: isSkipped ? 'not reached' : 'passed' }];
  });
}
