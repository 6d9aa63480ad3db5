import type { Readable } from 'node:stream';
import MailComposer from 'nodemailer/lib/mail-composer';
import { encodeWord } from 'nodemailer/lib/mime-funcs';
import { mailOf } from '../checks.js';
import type { ConnectorCall } from '../../shared/sending/sender.js';

export interface Message {
  id: string;
  from: string;
  /** The sender's. */
  domain: string;
  recipients: string[];
  open(): Readable;
}

/** A reader would decode `=?…?=`, drop the spaces at the ends, and get a line too long for a word that cannot fold. */
const literally = (text: string): string =>
  /=\?|^\s|\s$|\s\s|\S{70}/.test(text) ? encodeWord(text, 'B', 52) : text;

const mailbox = (address: string, name = '') => ({ name, address });

/** The message that performs the effect. Its content is text and bytes, never something for nodemailer to fetch. */
export function compose({ effect, tool: { definition }, contents, idempotencyKey }: ConnectorCall): Message {
  if (!definition.mail) throw new RangeError('The tool has no mail.');
  const { from, fromName, replyTo } = definition.mail;
  const { to, cc, subject, text } = mailOf(definition, effect.arguments);
  const domain = from.slice(from.lastIndexOf('@') + 1);
  const id = `<${idempotencyKey}@${domain}>`;
  // It comes first, where the agent's text cannot push it out of sight.
  const mark = `[Sent by the AI agent ${effect.actor} on behalf of ${effect.principal}.]`;

  const root = new MailComposer({
    messageId: id,
    from: mailbox(from, fromName),
    replyTo: replyTo === undefined ? undefined : mailbox(replyTo),
    to: to.map((address) => mailbox(address)),
    cc: cc.map((address) => mailbox(address)),
    subject: literally(subject),
    headers: {
      'Auto-Submitted': 'auto-generated',
      'Writ-Agent': literally(effect.actor),
      'Writ-Principal': literally(effect.principal),
    },
    text: `${mark}\n\n${text}`.replace(/\r\n?|\n/g, '\r\n'),
    attachments: effect.attachments?.map(({ name, mediaType, digest }) => {
      const content = contents.get(digest);
      if (!content) throw new RangeError('An attachment was not loaded.');
      return {
        filename: name,
        contentType: mediaType,
        content,
        contentDisposition: 'attachment',
        contentTransferEncoding: 'base64',
      };
    }),
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();

  const recipients = (effect.recipients ?? []).map(({ address }) => address);
  return { id, from, domain, recipients, open: () => root.createReadStream() };
}
