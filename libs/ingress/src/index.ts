export * from './bearer.js';
export { keepBodiesAsBytes } from './body-reader.js';
export * from './metrics.js';
