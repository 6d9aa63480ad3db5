import { createRequire } from 'node:module';

// Two faults in how kafkajs reads a fetch response. Both patches mark records as control records,
// which kafkajs steps over without delivering them.

interface Fetched {
  offset: string;
  key: Buffer | null;
  isControlRecord: boolean;
  batchContext: { producerId?: string; inTransaction?: boolean };
}

interface FetchedPartition {
  messages: Fetched[];
  abortedTransactions: { producerId: string; firstOffset: string }[];
}

interface FetchResponse {
  responses: { partitions: FetchedPartition[] }[];
}

/** kafkajs lets aborted records through when transactions overlap or are listed out of order. */
function hideAborted(partition: FetchedPartition): void {
  const upcoming = partition.abortedTransactions.toSorted(
    (a, b) => Number(b.firstOffset) - Number(a.firstOffset),
  );
  const aborting = new Set<string | undefined>();
  for (const message of partition.messages) {
    while (Number(upcoming.at(-1)?.firstOffset) <= Number(message.offset))
      aborting.add(upcoming.pop()?.producerId);
    const { producerId, inTransaction } = message.batchContext;
    if (message.isControlRecord) aborting.delete(producerId);
    else if (inTransaction && aborting.has(producerId)) message.isControlRecord = true;
  }
  partition.abortedTransactions = [];
}

/** The offset at which each partition's last whole batch ends, in the order of a Fetch v11 response. */
function batchEnds(raw: Buffer): number[] {
  const ends: number[] = [];
  let at = 10;
  const int32 = (): number => raw.readInt32BE((at += 4) - 4);
  for (let topics = int32(); topics > 0; topics--) {
    at += 2 + raw.readInt16BE(at);
    for (let partitions = int32(); partitions > 0; partitions--) {
      at += 30; // partition, error and three offsets
      const aborted = Math.max(int32(), 0);
      at += 16 * aborted + 4; // and the preferred replica
      const limit = Math.max(int32(), 0) + at;
      let end = -1;
      while (at + 12 <= limit && at + 12 + raw.readInt32BE(at + 8) <= limit) {
        end = Number(raw.readBigInt64BE(at)) + raw.readInt32BE(at + 23);
        at += 12 + raw.readInt32BE(at + 8);
      }
      ends.push(end);
      at = limit;
    }
  }
  return ends;
}

/** Compaction can leave a batch with no records. kafkajs advances by records, so it would fetch that for ever. */
function markEnd({ messages }: FetchedPartition, end: number): void {
  if (end > Number(messages.at(-1)?.offset ?? -1)) {
    messages.push({ offset: String(end), key: null, isControlRecord: true, batchContext: {} });
  }
}

interface Protocols {
  protocol(of: { version: number }): (request: object) => {
    response: { decode: (raw: Buffer) => Promise<FetchResponse> };
  };
}

// kafkajs requires this module at every fetch, which Node makes quick only for whoever loaded it first.
const protocols = createRequire(import.meta.url)('kafkajs/src/protocol/requests/fetch/index.js') as Protocols;
const { response } = protocols.protocol({ version: 11 })({ topics: [] });
const decode = response.decode;
response.decode = async (raw) => {
  const decoded = await decode(raw);
  const ends = batchEnds(raw);
  decoded.responses
    .flatMap(({ partitions }) => partitions)
    .forEach((partition, index) => {
      if (partition.abortedTransactions.length > 0) hideAborted(partition);
      markEnd(partition, ends[index] ?? -1);
    });
  return decoded;
};
