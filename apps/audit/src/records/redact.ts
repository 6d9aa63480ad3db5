import type { AuditRecord, RecordDetails } from '#contracts';

const REDACTED = '[redacted]';

/** Without argument values, wherever they appear. Their names stay, and so do the resources. */
export function redact(record: AuditRecord): AuditRecord {
  const { approval, arguments: args } = record;
  return {
    ...record,
    redacted: true,
    unverified: null,
    salts: undefined,
    arguments: args && Object.fromEntries(Object.keys(args).map((name) => [name, REDACTED])),
    approval: approval && {
      ...approval,
      display: {
        ...approval.display,
        title: REDACTED,
        amount: undefined,
        // Whole, because a size tells one short answer from another, and the agent chose the name and the media type.
        attachments: undefined,
        resourceVersion: undefined,
        unverified: undefined,
        arguments: approval.display.arguments.map(({ name }) => ({ name, value: REDACTED })),
      },
    },
  };
}

export const unredact = (
  record: AuditRecord,
  { arguments: args, unverified, salts, display }: RecordDetails,
): AuditRecord => ({
  ...record,
  redacted: false,
  arguments: args,
  unverified,
  salts,
  approval: record.approval && display && { ...record.approval, display },
});
