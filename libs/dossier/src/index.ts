export * from './parcel.js';
export * from './verified-dossier.js';
export * from './situation.js';
export * from './erased.js';
