import { describe, expect, it } from '@jest/globals';
import { clip, describePath, reason, wellFormed } from '../index.js';

describe('half a character', () => {
  it('is never left by a cut', () => {
    expect([0, 1, 2, 3, 4, 5].map((most) => clip('a😀b', most))).toEqual([
      '',
      'a',
      'a',
      'a😀',
      'a😀b',
      'a😀b',
    ]);
    expect(describePath([`${'x'.repeat(99)}😀`])).toBe('x'.repeat(99));
  });

  it('is replaced in a reason, and anywhere in JSON', () => {
    expect(reason('policy_error', 'a\ud83d').message).toBe('a\ufffd');
    expect(wellFormed({ '\ud83d': [{ a: '\ude00😀' }, 1, null] })).toEqual({
      '\ufffd': [{ a: '\ufffd😀' }, 1, null],
    });
  });
});
