import { createRequire } from 'node:module';
import { SECOND } from '#contracts';

interface RequestQueue {
  pending: unknown[];
  inflight: Map<number, { sentAt: number; requestTimeout: number; timeoutRequest(): void }>;
  enforceRequestTimeout: boolean;
  isConnected(): boolean;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
  scheduleRequestTimeoutCheck: (this: RequestQueue) => void;
}

const { prototype } = createRequire(import.meta.url)('kafkajs/src/network/requestQueue/index.js') as {
  prototype: RequestQueue;
};

// kafkajs polls each connection's queue every millisecond, even when it is empty.
const schedule = prototype.scheduleCheckPendingRequests;
prototype.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) schedule.call(this);
};

// It also looks for late requests ten times a second, on a timer for each connection. One slow timer serves them all.
const watched = new Set<RequestQueue>();
setInterval(() => {
  for (const queue of watched) {
    for (const request of queue.inflight.values())
      if (Date.now() - request.sentAt > request.requestTimeout) request.timeoutRequest();
    if (!queue.isConnected()) watched.delete(queue);
  }
}, SECOND).unref();
prototype.scheduleRequestTimeoutCheck = function () {
  if (this.enforceRequestTimeout) watched.add(this);
};
