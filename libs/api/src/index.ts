export * from './route.js';
export { PROBES, type GATEWAY } from './routes/gateway.js';
export * from './table.js';
export * from './types.js';
