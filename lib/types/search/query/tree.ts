// A query, as both an object of conditions and Redis's syntax come to it.

import type { Coordinates } from '../../geo/geohash.js';
import type { Pattern } from '../indexing/fields/terms.js';

export type { Pattern };

export interface Range {
  min: number;
  max: number;
  excludesMin?: boolean;
  excludesMax?: boolean;
}

/** A vector to measure from. A string stands for its bytes. */
export interface Target {
  field: string;
  vector: ArrayLike<number> | string;
  /** The name under which results have their distance, if they do. */
  as?: string;
}

/** A part that names a field which is missing, or of another type, matches nothing. */
export type Query =
  | { kind: 'all' }
  | { kind: 'and' | 'or'; parts: Query[] }
  /** An optional part matches everything, and only adds to scores. */
  | { kind: 'not' | 'optional'; part: Query }
  | { kind: 'weighted'; part: Query; weight: number }
  /** Words and phrases are sought in all text fields, unless they are inside this. */
  | { kind: 'within'; part: Query; fields: string[] }
  | { kind: 'word'; pattern: Pattern }
  | { kind: 'phrase'; words: string[] }
  | { kind: 'tags'; field: string; patterns: Pattern[] }
  | { kind: 'range'; field: string; range: Range }
  | { kind: 'circle'; field: string; centre: Coordinates; metres: number }
  | { kind: 'ball'; target: Target; radius: number }
  | { kind: 'missing'; field: string }
  | { kind: 'keys'; keys: string[] };

/** Which documents a search or an aggregation starts from. */
export interface Selection {
  query: Query;
  /** Keeps only so many of the matches: those nearest to a vector. */
  nearest?: Target & { count: number };
  /** Turns stemming off. */
  verbatim?: boolean;
}
