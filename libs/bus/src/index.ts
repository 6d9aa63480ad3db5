export * from './bus.js';
export * from './drivers.js';
export { EMBEDDED_BUS_SCHEMA } from './embedded/schema.js';
