import type { Signed } from '#contracts';
import type { Http } from '../transport/http.js';

/** How the parts of a `Workload` reach Writ in its name. */
export interface Signing {
  http: Http;
  /** @param id the request id; left out, a new one */
  sign(type: string, data: object, id?: string): Signed;
}
