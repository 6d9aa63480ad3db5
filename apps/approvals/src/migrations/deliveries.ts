import { migration } from '#database';

export const deliveries = migration(
  'Deliveries1798000000700',
  `ALTER TABLE approvals.webhooks RENAME TO deliveries;
   ALTER TABLE approvals.deliveries ADD channel text, ADD message json;
   UPDATE approvals.deliveries
   SET channel = 'webhook', message = json_build_object('target', target, 'payload', payload, 'signature', signature);
   ALTER TABLE approvals.deliveries
     ALTER channel SET NOT NULL, ALTER message SET NOT NULL, DROP target, DROP payload, DROP signature;`,
);
