const KIB = 1024;
export const MIB = 1024 * KIB;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Every stated limit. Times are in milliseconds. */
export const LIMITS = {
  requestBytes: 256 * KIB,
  /** A body up to this size, as every revocation is, is never refused for want of memory. */
  smallBodyBytes: 64 * KIB,
  bundleBytes: 6 * MIB,
  effectBytes: 512 * KIB,
  resultBytes: 256 * KIB,
  recordBytes: 8 * MIB,
  attachmentBytes: 25 * MIB,
  attachmentsPerEffect: 100,
  /** What one task may upload, its delegates included. */
  uploadsPerTask: 1000,
  uploadBytesPerTask: 250 * MIB,
  /** No longer than `retention`, for which a revocation is remembered after its grant has expired. */
  linkLifetime: 7 * DAY,
  /** These four count the links whose content is still kept. */
  linksPerTask: 100,
  linkBytesPerTask: 250 * MIB,
  linksPerTenant: 1000,
  linkBytesPerTenant: 2048 * MIB,
  recipients: 1000,
  nesting: 64,
  jsonValues: 400_000,
  yamlTokens: 100_000,
  /** Of one CEL condition, and of all those of one decision. A step takes about 10 ns. */
  conditionSteps: 1_000_000,
  decisionSteps: 2_000_000,
  /** Of checking one call's arguments against its tool's schema, and of compiling that schema. */
  argumentSteps: 2_000_000,
  schemaSteps: 100_000_000,
  resourcesPerEffect: 1000,
  resourceLength: 512,
  resourceSegments: 16,
  /** Scope and pattern pairs in one permission set. */
  permissionPairs: 20_000,
  delegationDepth: 8,
  grantLifetime: 90 * DAY,
  requestAge: 10 * MINUTE,
  requestLead: MINUTE,
  requestMemory: 30 * DAY,
  /** How long an allowed or approved intent may wait to be sent. */
  dispatchWindow: 10 * MINUTE,
  defaultApprovalWait: 15 * MINUTE,
  longestObservation: 30 * DAY,
  longestApprovalWait: 7 * DAY,
  consentLifetime: 365 * DAY,
  /** How far back an agent's track record goes. */
  trackRecord: 30 * DAY,
  stepUpAge: 5 * MINUTE,
  issuanceLifetime: 2 * MINUTE,
  connectorTimeout: 2 * MINUTE,
  /** How long topics keep a record, and so how long a dead grant must stay known. */
  retention: 7 * DAY,
  longestWait: MINUTE,
  pageSize: 500,
} as const;
