// A lib imports only the libs before it.
const libs = [
  'async',
  'contracts',
  'config',
  'ingress',
  'crypto',
  'domain',
  'dossier',
  'egress',
  'bus',
  'database',
  'service',
  'authority-log',
  'prompts',
  'stage',
  'api',
  'client',
];

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });
const source = (path) => ({ path, pathNot: '\\.spec\\.ts$' });
const onlyImporter = (lib, dependency) =>
  forbid(
    `only-${lib}-imports-${dependency}`,
    { pathNot: `^libs/${lib}/|\\.spec\\.ts$` },
    { path: `node_modules/${dependency}/` },
  );

export default {
  forbidden: [
    ...libs
      .slice(0, -1)
      .map((lib, index) =>
        forbid(
          'libs-are-layered',
          { path: `^libs/${lib}/` },
          { path: `^libs/(${libs.slice(index + 1).join('|')})/` },
        ),
      ),
    forbid('libs-import-no-app', source('^libs/'), { path: '^apps/' }),
    forbid('apps-import-no-other-app', { path: '^apps/([^/]+)/' }, { path: '^apps/', pathNot: '^apps/$1/' }),
    forbid('libs-have-one-entry', source('^((?:apps|libs)/[^/]+)/'), {
      path: '^libs/',
      pathNot: '^$1/|^libs/[^/]+/src/index\\.ts$',
    }),
    forbid('domain-does-no-io', source('^libs/domain/'), { dependencyTypes: ['core'] }),
    forbid(
      'no-nest-below-the-services',
      { path: '^libs/(async|contracts|config|ingress|crypto|domain|dossier|egress|bus|client)/' },
      { path: 'node_modules/@nestjs/' },
    ),
    forbid(
      'client-loads-no-server-code',
      { path: '^libs/client/' },
      { path: '^libs/(domain|dossier|database|service|authority-log|prompts|stage)/' },
    ),
    forbid('source-needs-no-dev-dependency', source('^(apps/(?!console/)|libs/)'), {
      dependencyTypes: ['npm-dev', 'npm-no-pkg'],
      dependencyTypesNot: ['type-only'],
    }),
    // Vite bundles the console with what it needs, and no code of the server's belongs in that.
    forbid('console-takes-only-types', source('^apps/console/'), {
      path: '^libs/',
      dependencyTypesNot: ['type-only'],
    }),
    onlyImporter('crypto', 'jose'),
    onlyImporter('bus', 'kafkajs'),
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid('imports-resolve', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default'],
    },
  },
};
