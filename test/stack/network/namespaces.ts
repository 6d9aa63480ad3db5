import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { commandsOf } from '../../docs/pages.js';
import { launch, type Launched } from '../../support/stack.js';

const ip = (...args: string[]) => execFileSync('ip', args, { stdio: 'pipe', cwd: '/' });

/** A host that exists only as a network namespace. Whatever it does, its rules included, stays inside. */
export class Host {
  readonly namespace = `writ-test-${randomUUID().slice(0, 8)}`;
  readonly #running: Launched[] = [];

  constructor() {
    ip('netns', 'add', this.namespace);
    this.#ip('link set lo up');
  }

  /** A cable to another host, with a /24 and a /64 of its own. */
  join(other: Host, cable: string, network: { v4: string; v6: string }) {
    this.#ip(`link add name ${cable} type veth peer name ${cable} netns ${other.namespace}`);
    for (const [index, host] of [this, other].entries()) {
      host.#ip(`address add ${network.v4}${index + 1}/24 dev ${cable}`);
      host.#ip(`address add ${network.v6}${index + 1}/64 dev ${cable} nodad`);
      host.#ip(`link set dev ${cable} up`);
    }
  }

  nft(...args: string[]) {
    ip('netns', 'exec', this.namespace, 'nft', ...args);
  }

  /** Loads a shipped ruleset as the how-to does, with the addresses that are shipped beside it. */
  enforce(ruleset: string) {
    const commands = commandsOf('docs/how-to/network.md', 'Plain hosts');
    const [, words] = new RegExp(`^nft (.*/${ruleset}\\.nft)`, 'm').exec(commands);
    this.nft(...words.split(' ').map((word) => word.replace('/etc/writ', resolve('infra/nftables'))));
  }

  async run(role: string, input: object) {
    const { code, stdout, stderr } = await this.#launch(role, input).finished;
    if (code !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  }

  serve(role: string, input: object) {
    return this.#launch(role, input).printed('listening');
  }

  async remove() {
    for (const { process } of this.#running) process.kill();
    await Promise.all(this.#running.map(({ finished }) => finished));
    ip('netns', 'delete', this.namespace);
  }

  #ip(command: string) {
    ip('-n', this.namespace, ...command.split(' '));
  }

  #launch(role: string, input: object) {
    const options = { entry: 'test/stack/network/actor.js', namespace: this.namespace };
    const launched = launch([role, JSON.stringify(input)], options);
    this.#running.push(launched);
    return launched;
  }
}

/** Whether this user can make a namespace with a cable and a ruleset in it. */
function hasNamespaces(): boolean {
  const name = `writ-test-${randomUUID().slice(0, 8)}`;
  const works = (command: string) => spawnSync('ip', command.split(' ')).status === 0;
  if (!works(`netns add ${name}`)) return false;
  try {
    return (
      works(`-n ${name} link add name one type veth peer name two`) &&
      works(`netns exec ${name} nft add table inet probe`)
    );
  } finally {
    ip('netns', 'delete', name);
  }
}

export const needsNamespaces = () => ({
  what: 'network namespaces (Linux, root, ip and nft)',
  present: hasNamespaces(),
  required: false,
});
