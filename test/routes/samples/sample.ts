import { eventOf } from '../request.js';

export const MONEY = { amount: '10.00', currency: 'AUD' };
export const HOURS = { timeZone: 'UTC', from: '00:00', to: '24:00' };

/**
 * @param sample takes a furnished tenant and the route's event type, and gives a call that succeeds there. See `wireOf`
 * @param more any of these:
 *   `elsewhere`: the status of that call from another tenant, which a route with an id must give
 *   `here`: its status in its own tenant, if not just any that the route declares
 *   `isShared`: what it names is open to all of the tenant's users
 *   `isSpent`: anyone's attempt uses the sample up, by design
 *   `isLast`: it changes what other samples count on
 */
export const sampled = (sample = () => ({}), more = {}) => ({ sample, ...more });

/** A route about the thing that `make` gives, which another tenant cannot find. */
export const about = (make, sample = () => ({}), more = {}) =>
  sampled(
    async (t) => {
      const thing = await make(t);
      return { ids: [thing.id ?? thing], ...sample(thing, t) };
    },
    { elsewhere: 404, ...more },
  );

/** A route that stores something under a name. In another tenant, the name is that tenant's own. */
export const named = (name, body) => about(name, (_, t) => ({ body: body(t) }), { elsewhere: 200 });

export const posted = (body, more) => sampled(async (t) => ({ body: await body(t) }), more);

export const signed = (data, { holder = () => undefined, ...more } = {}) =>
  sampled(
    async (t, type) => ({ event: eventOf(type, await data(t), t.name()), holder: await holder(t) }),
    more,
  );

export const mark = (t) => t.mark;
export const vote = ({ fingerprint }) => ({ body: { fingerprint, comment: 'Seen.' } });
export const withReason = () => ({ query: { reason: 'Done with.' } });
