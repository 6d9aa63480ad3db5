import type { DataDirectory } from './data-directory.js';
import type { Ports } from './ports.js';
import type { Supervisor } from './processes/supervisor.js';

/** What each part of a local stack needs in order to start. */
export interface Site {
  directory: DataDirectory;
  ports: Ports;
  supervisor: Supervisor;
}

export const ADMIN = 'admin';
