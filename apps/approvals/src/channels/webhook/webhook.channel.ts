import { Injectable } from '@nestjs/common';
import { CLOUD_EVENT_TYPE, SIGNATURE_HEADER, type CloudEvent, type Webhook } from '#contracts';
import { Signer } from '#crypto';
import type { Authority } from '#domain';
import { fetchFor } from '#egress';
import type { Channel, LinkedNotice } from '../channel.js';

/** Signed once, so that every try sends the same bytes. */
interface Post {
  target: Webhook;
  payload: string;
  signature: string;
}

/** Posts a signed CloudEvent to each of the bundle's webhooks when a prompt opens. */
@Injectable()
export class WebhookChannel implements Channel<Post> {
  readonly name = 'webhook';

  constructor(private readonly signer: Signer) {}

  compose(notice: LinkedNotice, { catalog }: Authority): Post[] {
    const { kind, id, tenant, status, at, details, fingerprint, expiresAt, approvers, link } = notice;
    const { webhooks } = catalog.bundle;
    if (status !== 'pending' || webhooks.length === 0) return [];

    const envelope: Omit<CloudEvent, 'data'> = {
      specversion: '1.0',
      type: `writ.${kind}.requested.v1`,
      id: `${id}/requested`,
      source: '/writ/approvals',
      time: at,
      tenant,
    };
    const data = { [`${kind}Id`]: id, ...details, fingerprint, expiresAt, approvers, link };
    const { payload, signature } = this.signer.sign({ ...envelope, data });
    return webhooks.map((target) => ({ target, payload, signature }));
  }

  async send({ target: { url, networks }, payload, signature }: Post, signal: AbortSignal): Promise<void> {
    const response = await fetchFor({ networks })(url, {
      method: 'POST',
      headers: { 'content-type': CLOUD_EVENT_TYPE, [SIGNATURE_HEADER]: signature },
      body: payload,
      signal,
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`It answered ${response.status}.`);
  }
}
