import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { validate } from 'dockerfile-utils';
import { parse } from 'yaml';
import { SERVICES } from '#contracts';
import { ENVIRONMENTS } from './environments.js';

const yaml = (file) => parse(readFileSync(file, 'utf8'), { merge: true });
const dockerfile = readFileSync('infra/docker/Dockerfile', 'utf8');
const inImage = /^ENV (.*)/m
  .exec(dockerfile)[1]
  .split(' ')
  .map((pair) => pair.split('=')[0]);

const { services } = yaml('infra/compose/compose.yaml');
const { items } = yaml('infra/kubernetes/processes.yaml');
const itemOf = (kind, name) => items.find((item) => item.kind === kind && item.metadata.name === name);

const KEYS = {
  gateway: ['gateway'],
  credentials: ['credentials', 'master'],
  dispatch: ['dispatch', 'sealing'],
};

/** It gives the process all that it requires, nothing that no process reads, and no key of another's. */
function expectToStart(name, entry, variables) {
  expect(entry).toBe(`dist/apps/${name}/src/main.js`);
  expect(existsSync(`apps/${name}/src/main.ts`)).toBe(true);
  const required = Object.entries(ENVIRONMENTS[name].shape).flatMap(([variable, schema]) =>
    schema.safeParse(undefined).success ? [] : variable,
  );
  expect([...inImage, ...Object.keys(variables)]).toEqual(expect.arrayContaining(required));
  const known = Object.values(ENVIRONMENTS).flatMap(({ shape }) => Object.keys(shape));
  expect(Object.keys(variables).filter((variable) => !known.includes(variable))).toEqual([]);
  const keys = Object.entries(variables).flatMap(([variable, file]) =>
    /KEY(RING)?_FILE$/.test(variable) ? basename(file, '.json') : [],
  );
  expect(keys).toEqual(['keyring', ...(KEYS[name] ?? [name])]);
  return keys;
}

test('the Dockerfile is well formed', () => {
  expect(validate(dockerfile)).toEqual([]);
});

test('only dispatch may change its user, and it does not run as root', () => {
  const { containers } = itemOf('Deployment', 'dispatch').spec.template.spec;
  const needed = ['SETUID', 'SETGID', 'KILL'];
  expect(containers[0].securityContext.capabilities).toEqual({ drop: ['ALL'], add: needed });
  expect(Object.values(services).flatMap(({ cap_add }) => cap_add ?? [])).toEqual(needed);
  expect(containers[0].command).toEqual(expect.arrayContaining(['setpriv', '--reuid=1000']));
  const entry = services.dispatch.entrypoint.map((word) => word.replace('${WRIT_UID:-1000}', '1000'));
  expect(entry).toEqual(containers[0].command);
});

describe.each(['gateway', ...SERVICES])('%s', (name) => {
  test('has what it needs in the compose file', () => {
    const { command, environment, secrets } = services[name];
    expect(expectToStart(name, command[0], environment)).toEqual(secrets);
  });

  test('has what it needs in Kubernetes, with probes, limits and the labels that the network policy selects', () => {
    const { metadata, spec } = itemOf('Deployment', name).spec.template;
    const [container] = spec.containers;
    const own = Object.fromEntries(container.env.map((variable) => [variable.name, variable.value]));
    expectToStart(name, container.args[0], { ...itemOf('ConfigMap', 'writ').data, ...own });
    expect(Object.keys(container)).toEqual(
      expect.arrayContaining(['startupProbe', 'livenessProbe', 'readinessProbe']),
    );
    expect(Object.keys(container.resources.limits)).toEqual(['cpu', 'memory']);
    expect(metadata.labels).toEqual({
      'app.kubernetes.io/name': 'writ',
      'app.kubernetes.io/component': name,
    });
    expect(itemOf('Service', name).spec.selector).toEqual(metadata.labels);
  });
});
