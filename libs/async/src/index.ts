export * from './batcher.js';
export * from './give-way.js';
export * from './group-by.js';
export * from './loop.js';
export * from './retry-forever.js';
export * from './within.js';
export * from './fair-batcher.js';
export * from './fair-queue.js';
