import type { Service } from './services.js';
import { topicRules, type TopicRule, type Topics } from './topics.js';

export type Account =
  { kind: 'service'; service: Service } | { kind: 'integration' | 'subscriber'; tenant: string; id: string };

/** An allow rule. Kafka implies Describe from Read and from Write. */
export interface Acl {
  account: string;
  operation: 'read' | 'write' | 'create' | 'describe';
  resource: 'topic' | 'group';
  pattern: 'literal' | 'prefixed';
  name: string;
}

/** The SASL user name. The account's consumer groups begin with it and a dot. */
export const accountName = (topics: Topics, account: Account): string =>
  account.kind === 'service'
    ? `${topics.prefix}.service.${account.service}`
    : `${topics.prefix}.${account.kind}.${account.tenant}.${account.id}`;

function reach(topics: Topics, rule: TopicRule, account: Account): Pick<Acl, 'pattern' | 'name'> {
  if (!rule.per) return { pattern: 'literal', name: topics.name(rule) };
  if (account.kind === 'service') return { pattern: 'prefixed', name: `${topics.name(rule)}.` };
  const ids = rule.per === 'tenant' ? [account.tenant] : [account.tenant, account.id];
  return { pattern: 'literal', name: topics.name(rule, ...ids) };
}

export function aclsFor(topics: Topics, account: Account): Acl[] {
  const name = accountName(topics, account);
  const party = account.kind === 'service' ? account.service : account.kind;
  const onTopics = topicRules().flatMap((rule) => {
    const operations: Acl['operation'][] = [];
    if (rule.writers.some((writer) => writer === party)) operations.push('write');
    if (rule.readers.includes(party)) operations.push('read');
    // Policy creates a tenant's topics when its bundle is applied.
    if (rule.per && party === 'policy') operations.push('create', 'describe');
    return operations.map((operation): Acl => ({
      account: name,
      operation,
      resource: 'topic',
      ...reach(topics, rule, account),
    }));
  });
  return [
    ...onTopics,
    { account: name, operation: 'read', resource: 'group', pattern: 'prefixed', name: `${name}.` },
  ];
}
