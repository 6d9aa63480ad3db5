import type { Category } from '#contracts';

interface Keywords {
  category: Category;
  /** These suggest the category even for a call that claims only to read. */
  verbs: string;
  /** These count only for a call that is known to change something. */
  nouns: string;
}

// The first that fits wins.
const KEYWORDS: Keywords[] = [
  {
    category: 'funds',
    verbs: 'pay refund charge transfer withdraw deposit purchase buy sell capture donate',
    nouns: 'payment payout invoice order checkout billing credit subscription trade wire',
  },
  {
    category: 'delete',
    verbs: 'delete remove destroy purge erase drop wipe truncate clear revoke cancel terminate',
    nouns: 'deletion',
  },
  {
    category: 'production',
    verbs: 'deploy rollback restart reboot shutdown execute exec migrate provision scale merge promote',
    nouns: 'deployment release production run command',
  },
  {
    category: 'persistent',
    verbs: 'subscribe grant forward',
    nouns: 'schedule webhook hook cron trigger rule permission role token key password secret credential',
  },
  {
    category: 'send',
    verbs: 'send resend notify invite publish share reply broadcast',
    nouns: 'message mail email sms notification invitation comment tweet call',
  },
];

const READING = /^(get|list|read|find|search|fetch|retrieve|describe|show|query|count|check|download|view)$/;
const WRITING = /^(create|add|set|update|edit|write|put|post|move|rename|reset|start|stop|logout|upload)$/;

/** `createRefund`, `create_refund` and `/create-refund` all have the words create and refund. */
const wordsOf = (text: string): string[] =>
  (text.match(/\p{Lu}+(?!\p{Ll})\p{N}*|\p{Lu}?[\p{Ll}\p{Lo}\p{N}]+/gu) ?? []).map((word) =>
    word.toLowerCase(),
  );

interface Guess {
  category: Category;
  /** The word that raised the category above what was claimed. */
  word?: string;
}

/**
 * A category that is never below what the source claims, and above it where the names suggest so.
 * @param names what the call is named, the most telling first
 */
export function cautiousCategory(claimed: 'read' | 'write' | 'delete', names: string[]): Guess {
  if (claimed === 'delete') return { category: claimed };
  const words = names.flatMap(wordsOf);
  if (claimed === 'read') {
    // `getRefund` reads, and `sendMessage` acts, whatever its method.
    const isVerb = (word: string): boolean => KEYWORDS.some(({ verbs }) => verbs.split(' ').includes(word));
    const first = wordsOf(names[0] ?? '');
    const word = first.some((each) => READING.test(each))
      ? first.slice(0, 1).find((each) => isVerb(each) || WRITING.test(each))
      : words.find((each) => isVerb(each) || WRITING.test(each));
    return word === undefined ? { category: claimed } : { word, ...cautiousCategory('write', names) };
  }
  for (const kind of ['verbs', 'nouns'] as const) {
    for (const { category, [kind]: keywords } of KEYWORDS) {
      const word = words.find((each) =>
        keywords.split(' ').some((keyword) => [keyword, `${keyword}s`].includes(each)),
      );
      if (word !== undefined) return { category, word };
    }
  }
  return { category: claimed };
}
