// The ways in which a value from a document is sent, other than as JSON text.

import { boolean, double, map, type Reply, status } from '../../protocol/reply.js';
import type { JsonNode } from './node.js';
import { formatNumber, stringify } from './stringify.js';

/** The reply of JSON.RESP, in which a container is a list that starts with its bracket. */
export function bracketed(node: JsonNode): Reply {
  if (typeof node === 'boolean') return status(String(node));
  if (Array.isArray(node)) return [status('['), ...node.map(bracketed)];
  if (typeof node !== 'object' || node === null || 'value' in node) return expanded(node);
  return [status('{'), ...node.names.flatMap((name, row) => [name, bracketed(node.values[row])])];
}

/** A value in RESP3's own types. */
export function expanded(node: JsonNode): Reply {
  if (node === null || typeof node === 'string') return node;
  if (typeof node === 'boolean') return boolean(node);
  if (Array.isArray(node)) return node.map(expanded);
  if (typeof node === 'object' && 'names' in node) {
    return map(node.names.flatMap((name, row) => [name, expanded(node.values[row])]));
  }
  const text = formatNumber(node);
  // RESP has no integer beyond 63 bits.
  return /[.e]/.test(text) || BigInt(text) >= 2n ** 63n ? double(Number(text)) : BigInt(text);
}

/** A scalar in RESP3's own types, and a container as text. */
export function expandedOnce(node: JsonNode): Reply {
  const isContainer = typeof node === 'object' && node !== null && !('value' in node);
  return isContainer ? stringify(node) : expanded(node);
}
