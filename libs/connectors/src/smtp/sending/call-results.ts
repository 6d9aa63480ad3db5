import type SMTPConnection from 'nodemailer/lib/smtp-connection';
import { doubtful, refused } from '../../shared/sending/call.js';
import { causeOf, failure } from '../../shared/sending/causes.js';
import { resultOf } from '../../shared/sending/results.js';
import type { ConnectorCall, CallResult } from '../../shared/sending/sender.js';
import { unreached } from '../../shared/sending/sockets.js';
import type { Submission } from './submission.js';

export type SmtpError = SMTPConnection.SMTPError;

/** Nodemailer's codes, as `causeOf` knows them. */
const CODES: Record<string, string> = { ETLS: 'EPROTO', ECONNECTION: 'ECONNRESET', EPROTOCOL: 'HPE_SMTP' };

function underlying(error: SmtpError): Error {
  const code = error.originalCode ?? CODES[error.code ?? ''];
  return code === undefined ? error : failure(code);
}

/** A server that says 421 is closing the connection, which tells nothing about the message. */
const isRefusal = ({ code = '', responseCode = 0 }: SmtpError): boolean =>
  ['EAUTH', 'EENVELOPE', 'EMESSAGE'].includes(code) && responseCode >= 400 && responseCode !== 421;

/** What a failure means. Until the data has ended, nobody can have got the message. */
export function judgeError(error: SmtpError, submission: Submission, call: ConnectorCall): CallResult {
  const { responseCode = 0, response = '' } = error;
  if (isRefusal(error) && error.code === 'EAUTH' && responseCode >= 500) {
    const message = `The mail server refused the sign-in with ${responseCode}. Nothing was sent. Tell an administrator.`;
    return refused('downstream_rejected', message);
  }
  if (isRefusal(error) && error.code !== 'EAUTH') {
    const recipients = submission.refusals.flatMap(({ recipient }) => recipient ?? []);
    const isAboutRecipients = error.command === 'RCPT TO';
    const what = isAboutRecipients ? `${recipients.length} of the recipients` : 'the message';
    return {
      ...refused(
        responseCode < 500 ? 'downstream_unavailable' : 'downstream_rejected',
        `The mail server refused ${what} with ${responseCode}, so nobody got it. The result has its answer.`,
      ),
      result: resultOf({ reply: response, ...(isAboutRecipients && { refused: recipients }) }, call),
    };
  }
  if (!submission.isHandedOver) return unreached(underlying(error));
  const message = `The message was sent, but the mail server did not confirm it: ${causeOf(underlying(error))}.`;
  return doubtful('response_lost', message);
}
