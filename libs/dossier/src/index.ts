export * from './situation.js';
export * from './stage-message.js';
export * from './verified-dossier.js';
