import { expect, it } from 'vitest';
import { readRecordings } from './recordings.js';
import { differencesFrom } from './script.js';

const recordings = readRecordings();

it('gives the replies that a real cluster gave', () => {
  expect(recordings.flatMap(differencesFrom)).toEqual([]);
});

it.each(['MOVED', 'ASK', 'TRYAGAIN', 'CROSSSLOT', 'CLUSTERDOWN', 'READONLY'])(
  'has recorded %s',
  (code) => {
    const replies = recordings.flatMap((recording) => recording.replies.flat());
    expect(replies.some((reply) => reply.startsWith(`-"${code} `))).toBe(true);
  },
);

it('would notice a reply that differs', () => {
  const [{ replies, ...script }] = recordings;
  const altered = replies.with(0, replies[0].with(-1, '+ELSE'));
  expect(differencesFrom({ ...script, replies: altered })).toHaveLength(1);
});
