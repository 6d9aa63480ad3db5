import { z } from 'zod';
import { Digest, Id, JsonObject, Text, Time } from '../base/primitives.js';

export const SIGNATURE_HEADER = 'writ-signature';
export const CLOUD_EVENT_TYPE = 'application/cloudevents+json';

/** JSON text and a detached JWS over its UTF-8 bytes. */
export const Signed = z.object({ payload: z.string(), signature: z.string() });
export type Signed = z.infer<typeof Signed>;

const ENVELOPE = ['specversion', 'type', 'id', 'source', 'time', 'data'];

/** A workload's request: a structured CloudEvent, which may carry extension attributes. */
export const workloadRequest = <Data extends z.ZodType>(type: string, data: Data) =>
  z
    .looseObject({
      specversion: z.literal('1.0'),
      type: z.literal(type),
      id: Id,
      source: z.string().min(1).max(2000),
      time: Time,
      traceparent: z.string().optional(),
      data,
    })
    .superRefine((event, context) => {
      for (const [name, value] of Object.entries(event)) {
        const isAttribute = /^[a-z0-9]+$/.test(name) && (typeof value !== 'object' || value === null);
        if (!isAttribute && !ENVELOPE.includes(name)) {
          context.addIssue({ code: 'unrecognized_keys', keys: [name], message: 'unknown field' });
        }
      }
    });

/** The agent's own explanation of a call. Nothing checks it, and no decision reads it. */
export const Unverified = z.object({
  reason: z.string().optional(),
  evidence: z.array(z.string()).optional(),
});
export type Unverified = z.infer<typeof Unverified>;

export const IntentData = z.strictObject({
  tool: Id,
  arguments: JsonObject.default({}),
  purpose: Text.optional(),
  toolVersion: Digest.optional(),
  fingerprint: Digest.optional(),
  /** What set the agent off. Recorded, and never trusted. */
  trigger: z.union([Text, JsonObject]).optional(),
  /** The agent's own words. An approver sees them, marked as unverified. */
  reason: Text.optional(),
  evidence: z.union([Text.transform((one) => [one]), z.array(Text).max(20)]).optional(),
  untrustedSources: z.array(Text.max(500)).max(100).default([]),
});
export type IntentData = z.infer<typeof IntentData>;

export const IntentRequest = workloadRequest('writ.intent.v1', IntentData);
export type IntentRequest = z.infer<typeof IntentRequest>;

export const PreviewRequest = workloadRequest('writ.preview.v1', IntentData);
