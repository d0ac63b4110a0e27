import { upToNul } from '../../../encoding/bytes.js';
import type { Reply } from '../../../protocol/reply.js';
import type { StreamEntry } from '../commands/arguments.js';

/** An argument that is an ID, which like a flag ends at a NUL. */
export const idText = upToNul;

/** An entry as Redis sends it. */
export function entryReply({ id, fields }: StreamEntry<string[]>): Reply {
  return [id, fields];
}
