import type { Person } from './person.js';

/** Knows who has been revoked. A service that provides none does not start. */
export abstract class SignIns {
  /**
   * Every revocation that returned before this call counts. It brings the service's view of authority up to date, so
   * the handler of a route for people need not.
   * @throws Problem if the person is shut out, or if that cannot be known
   */
  abstract admit(person: Person): Promise<void>;
}
