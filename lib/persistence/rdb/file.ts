// An RDB file is "REDIS" and four digits of version, records, an end mark, and a checksum. Since
// Valkey 9, Valkey's start with "VALKEY" and three digits.

import { fromBytes } from '../../encoding/bytes.js';
import type { Int64 } from '../../encoding/int64.js';
import type { EncodingRules } from '../../engine/encodings.js';
import { type Attachment, dormant, isSpent, type Stored } from '../../engine/stored.js';
import { crc64 } from '../crc64.js';
import { corrupt, unsupported } from '../errors.js';
import { Reader } from '../reader.js';
import { Writer } from '../writer.js';
import { skipAuxiliary } from './module.js';
import * as Type from './types.js';
import type { RdbValues } from './values.js';
import {
  cannotHold,
  FIRST_WITH_CHECKSUM,
  FIRST_WITH_LISTPACKS,
  NEWEST_VERSION,
  type RdbVersion,
  VALKEY_VERSION,
} from './versions.js';

/** Takes one key. A deadline of `Infinity` is none. */
export type KeyVisitor = (key: string, value: Stored, deadline: Int64) => void;

/** What Redis saves of a key's use under an LRU or an LFU policy. */
export interface KeyUse {
  /** In seconds. */
  readonly idleTime: number;
  readonly frequency?: number;
}

/** Takes one key that has been read. */
export type KeyLoader = (key: string, value: Stored, deadline: Int64, use?: KeyUse) => void;

/** A numbered database, as it is written. */
export interface DatabaseSource {
  readonly index: number;
  readonly size: number;
  readonly expiringCount: number;
  readonly attachments: readonly Attachment[];
  forEach(visit: KeyVisitor): void;
}

/** Where the contents of a file go. */
export interface FileSink {
  /** What takes the keys of the database numbered `index`, of which the file claims `size`. */
  database(index: number, size: number): KeyLoader;
  /** Takes an attachment of the database numbered `index`. */
  attach(index: number, attachment: Attachment): void;
  readonly encodings: EncodingRules;
  /** Takes the source of a function library. */
  library(source: string): void;
  /** Whether to pass over keys of modules' types, rather than refuse them. */
  readonly ignoreModules?: boolean;
}

const HEADER_BYTES = 9;

/** An attachment is an auxiliary field with this before its type. Redis passes over any it lacks. */
const ATTACHMENT_FIELD = 'keyloft-';

/** A file that was sent to a replica without touching the disk ends with this. */
const TRANSFER_MARK = /^[\da-f]{40}$/;
const TRANSFER_MARK_BYTES = 40;

/** A file of `databases` and the sources of function `libraries`. */
export function writeFile(
  values: RdbValues,
  databases: DatabaseSource[],
  libraries: string[],
  version: RdbVersion,
): Uint8Array {
  const out = new Writer();
  out.raw(version === VALKEY_VERSION ? 'VALKEY080' : `REDIS${String(version).padStart(4, '0')}`);
  if (version < FIRST_WITH_LISTPACKS && libraries.length > 0) cannotHold('functions', version);
  writeLibraries(out, libraries);
  for (const database of databases) {
    if (database.size + database.attachments.length === 0) continue;
    out.byte(Type.SELECT);
    out.length(database.index);
    out.byte(Type.TABLE_SIZES);
    out.length(database.size);
    out.length(database.expiringCount);
    database.forEach((key, value, deadline) => {
      if (deadline < Infinity) {
        out.byte(Type.DEADLINE);
        out.integer(deadline, 8);
      }
      values.write(out, value, version, key);
    });
    for (const { type, saved } of database.attachments) {
      out.byte(Type.AUX);
      out.string(ATTACHMENT_FIELD + type);
      out.string(saved);
    }
  }
  out.byte(Type.END_OF_FILE);
  return out.seal();
}

/** Writes a record for the source of each function library. */
export function writeLibraries(out: Writer, sources: string[]): void {
  for (const source of sources) {
    out.byte(Type.FUNCTION);
    out.string(source);
  }
}

/** Checks a file's version and checksum, and then hands its contents to `sink`. */
export function readFile(values: RdbValues, bytes: Uint8Array, sink: FileSink): void {
  const version = readVersion(bytes);
  const input = new Reader(
    (version < FIRST_WITH_CHECKSUM ? bytes : unseal(bytes)).subarray(HEADER_BYTES),
  );
  const manner = { rules: sink.encodings, isExact: false };
  const passOver = (what: string): void => {
    if (!sink.ignoreModules) unsupported(`${what}; set ignoreModules to leave it out`);
  };
  let index = 0;
  let visit = sink.database(index, 0);
  let deadline: Int64 = Infinity;
  let use: KeyUse | undefined;
  for (let type; (type = Type.readType(input, version)) !== Type.END_OF_FILE;) {
    if (values.knows(type)) {
      const key = input.text();
      const value = values.readBody(input, type, manner, passOver);
      // Old versions of Redis could save an empty collection, which later ones pass over.
      if (value !== undefined && !isSpent(value)) visit(key, value, deadline, use);
      deadline = Infinity;
      use = undefined;
    } else if (type === Type.DEADLINE) deadline = input.integer(8);
    else if (type === Type.DEADLINE_IN_SECONDS) deadline = 1000 * Number(input.integer(4));
    else if (type === Type.IDLE_TIME) use = { idleTime: Number(input.counter()) };
    else if (type === Type.FREQUENCY) use = { idleTime: 0, frequency: input.byte() };
    else if (type === Type.SELECT) visit = sink.database((index = Number(input.counter())), 0);
    else if (type === Type.TABLE_SIZES) visit = sink.database(index, readTableSizes(input));
    else if (type === Type.FUNCTION) sink.library(input.text());
    else if (type === Type.AUX) {
      const [name, value] = [input.text(), input.text()];
      if (name.startsWith(ATTACHMENT_FIELD)) {
        sink.attach(index, dormant(name.slice(ATTACHMENT_FIELD.length), value));
      }
    } else skipHint(input, type);
  }
  input.end();
}

function readVersion(bytes: Uint8Array): number {
  const [, redis, valkey] =
    /^(?:REDIS(\d{4})|VALKEY(\d{3}))$/.exec(fromBytes(bytes.subarray(0, HEADER_BYTES))) ??
    unsupported('a file that does not start with REDIS or VALKEY and a version');
  const version = Number(redis ?? valkey);
  if (redis ? version >= 1 && version <= NEWEST_VERSION : version === VALKEY_VERSION)
    return version;
  unsupported(
    `RDB version ${version}; only Redis's 1 to ${NEWEST_VERSION}, and Valkey's ${VALKEY_VERSION}`,
  );
}

/** Checks the checksum at the end, and returns the rest. With `rdbchecksum no`, it is zero. */
function unseal(file: Uint8Array): Uint8Array {
  const ending = fromBytes(file.subarray(-TRANSFER_MARK_BYTES));
  const bytes = TRANSFER_MARK.test(ending) ? file.subarray(0, -TRANSFER_MARK_BYTES) : file;
  const rest = bytes.subarray(0, -8);
  const checksum = BigInt(new Reader(bytes.subarray(-8)).integer(8));
  if (checksum === 0n || checksum === crc64(rest)) return rest;
  if (ending.endsWith('\r\n'))
    unsupported('an append-only file, in which commands follow the dump');
  corrupt('the checksum is wrong');
}

/** The number of keys, after which comes the number that have deadlines. */
function readTableSizes(input: Reader): number {
  const size = Number(input.counter());
  input.counter();
  return size;
}

/** Passes over a record that describes the server. */
function skipHint(input: Reader, type: number): void {
  if (type === Type.MODULE_AUX) skipAuxiliary(input);
  else if (type === Type.SLOT_INFO) for (let i = 0; i < 3; i++) input.counter();
  else Type.refuseType(type);
}
