export * from './route.js';
export { PROBES } from './routes/gateway.js';
export * from './table.js';
export * from './types.js';
