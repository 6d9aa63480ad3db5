import type { JsonObject } from '#contracts';
import type { Database } from './data.js';

export type Answer = { status: 200; data: unknown } | { status: 404 | 409 | 422; error: string };

interface Operation {
  route: `${'GET' | 'PUT' | 'POST'} /${string}`;
  answer(database: Database, args: JsonObject): Answer;
}

const text = (value: unknown): string => (typeof value === 'string' ? value : '');

const found = (data: unknown): Answer =>
  data === undefined ? { status: 404, error: 'not found' } : { status: 200, data };

const changeOrder =
  (needed: string): Operation['answer'] =>
  ({ orders }, args) => {
    const order = orders.get(text(args.order_id));
    if (order && order.status !== needed)
      return { status: 409, error: `the order is ${order.status}, not ${needed}` };
    return found(order && { accepted: args });
  };

function sum(expression: string): Answer {
  const terms = expression
    .replaceAll(' ', '')
    .split(/(?=[+-])/)
    .map(Number);
  const total = terms.reduce((subtotal, term) => subtotal + term, 0);
  return Number.isFinite(total)
    ? found(total.toFixed(2))
    : { status: 422, error: 'it only adds and subtracts' };
}

/**
 * What the shop answers to each tool. A change is checked and acknowledged but not applied, because tasks
 * share customers and each was written against the untouched database.
 */
export const OPERATIONS: Record<string, Operation> = {
  find_user_id_by_email: {
    route: 'GET /directory/by-email',
    answer: ({ users }, { email }) =>
      found([...users.values()].find((user) => user.email === email)?.user_id),
  },
  find_user_id_by_name_zip: {
    route: 'GET /directory/by-name',
    answer: ({ users }, { first_name, last_name, zip }) =>
      found(
        [...users.values()].find(
          ({ name, address }) =>
            name.first_name === first_name && name.last_name === last_name && address.zip === zip,
        )?.user_id,
      ),
  },
  get_user_details: {
    route: 'GET /users/:user_id',
    answer: ({ users }, args) => found(users.get(text(args.user_id))),
  },
  get_order_details: {
    route: 'GET /orders/:order_id',
    answer: ({ orders }, args) => found(orders.get(text(args.order_id))),
  },
  get_product_details: {
    route: 'GET /products/:product_id',
    answer: ({ products }, args) => found(products.get(text(args.product_id))),
  },
  get_item_details: {
    route: 'GET /items/:item_id',
    answer: ({ products }, { item_id }) =>
      found(
        [...products.values()]
          .flatMap(({ variants }) => Object.values(variants))
          .find((item) => item.item_id === item_id),
      ),
  },
  calculate: { route: 'GET /calculator', answer: (_, { expression }) => sum(text(expression)) },
  modify_user_address: {
    route: 'PUT /users/:user_id/address',
    answer: ({ users }, args) => found(users.get(text(args.user_id)) && { accepted: args }),
  },
  modify_pending_order_address: { route: 'PUT /orders/:order_id/address', answer: changeOrder('pending') },
  modify_pending_order_items: { route: 'PUT /orders/:order_id/items', answer: changeOrder('pending') },
  modify_pending_order_payment: { route: 'PUT /orders/:order_id/payment', answer: changeOrder('pending') },
  cancel_pending_order: { route: 'POST /orders/:order_id/cancellation', answer: changeOrder('pending') },
  exchange_delivered_order_items: {
    route: 'POST /orders/:order_id/exchanges',
    answer: changeOrder('delivered'),
  },
  return_delivered_order_items: { route: 'POST /orders/:order_id/returns', answer: changeOrder('delivered') },
  transfer_to_human_agents: { route: 'POST /transfers', answer: (_, args) => found({ accepted: args }) },
};
