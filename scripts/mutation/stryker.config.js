// Paths are from the repository's root. All that a run writes goes under coverage/, which every other tool ignores.
export default {
  mutate: [
    'libs/{domain,connectors}/src/**/*.ts',
    '!libs/connectors/**/{*schema.ts,schemas.ts,senders.ts}',
    '!**/sending/**',
    '!**/*.spec.ts',
  ],
  ignorePatterns: ['/*', '!/tsconfig.base.json', '!/libs', '!/test', '/test/*', '!/test/support'],
  plugins: ['./scripts/mutation/runner.js'],
  testRunner: 'resident',
  testRunnerNodeArgs: [
    '--max-semi-space-size=64',
    '--experimental-vm-modules',
    '--experimental-import-meta-resolve',
    '--disable-warning=ExperimentalWarning',
  ],
  coverageAnalysis: 'perTest',
  disableTypeChecks: false,
  symlinkNodeModules: false,
  concurrency: 1,
  // A time-out counts as a kill, so a busy machine must not cause one. Endless loops are found by counting instead.
  timeoutMS: 120_000,
  timeoutFactor: 5,
  dryRunTimeoutMinutes: 20,
  thresholds: { high: 95, low: 90, break: 90 },
  reporters: ['progress', 'clear-text', 'html', 'json'],
  clearTextReporter: { reportMutants: false, reportTests: false },
  htmlReporter: { fileName: 'coverage/mutation/index.html' },
  jsonReporter: { fileName: 'coverage/mutation/report.json' },
  tempDirName: 'coverage/mutation/sandbox',
  cleanTempDir: 'always',
};
