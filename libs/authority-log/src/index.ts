export * from './authenticate.js';
export { authorityCopiesMigration } from './authority-copies.js';
export * from './authority-log.js';
export * from './authority-view.js';
export * from './follow-revocations.js';
export * from './read-change.js';
export * from './authority.module.js';
export * from './leak-screen.js';
export { needsOfLog } from './needs.js';
