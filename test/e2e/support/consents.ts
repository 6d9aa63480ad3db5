export const aud = (amount) => ({ amount, currency: 'AUD' });
export const TERMS = {
  agent: 'assistant',
  tools: ['refunds.create'],
  resources: ['order:o-1'],
  expiresIn: '1d',
  limits: { each: aud('100') },
};

export const unasked = (world, task, intent) =>
  world.send(task, intent, { onPending: () => Promise.reject(new Error('A person was asked.')) });
