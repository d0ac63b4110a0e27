import { double, pairs, type Reply } from '../../../protocol/reply.js';
import type { ScoredMember } from '../commands/scored-members.js';

/** Members alone, or paired with their scores. */
export function membersReply(members: (string | ScoredMember)[], withScores = false): Reply {
  return withScores ? pairs(inTurn(members as ScoredMember[])) : (members as string[]);
}

/** Each member, followed by its score. */
export function inTurn(members: readonly ScoredMember[]): Reply[] {
  const flat: Reply[] = [];
  for (const { member, score } of members) flat.push(member, double(score));
  return flat;
}
