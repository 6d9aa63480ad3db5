// The entry point `#contracts/base`: what a connector's schema is written with. The rest of the contracts import those schemas.
export * from './addresses.js';
export * from './headers.js';
export * from './limits.js';
export * from './primitives.js';
