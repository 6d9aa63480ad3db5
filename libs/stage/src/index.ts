export * from './stage.js';
export * from './exposure-copies.js';
export * from './pulse.js';
export * from './past-dossiers.js';
