export * from './body-reader.js';
export * from './metrics.js';
