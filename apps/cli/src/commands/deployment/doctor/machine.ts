import type { DataDirectory } from '../../../stack/data-directory.js';
import { findTools } from '../../../stack/mode.js';
import { about, type Diagnosis } from './diagnosis.js';

export async function diagnoseMachine(directory: DataDirectory): Promise<Diagnosis[]> {
  const { missing } = await findTools(directory);
  return about(missing, 'note', 'not installed, so writ up runs embedded and not on Kafka.');
}
