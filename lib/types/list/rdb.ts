import { malformed } from '../../persistence/errors.js';
import type { RdbCodec } from '../../persistence/rdb/codec.js';
import { ListpackWriter, readListpack } from '../../persistence/rdb/listpack.js';
import * as Type from '../../persistence/rdb/types.js';
import { FIRST_WITH_LISTPACKS } from '../../persistence/rdb/versions.js';
import { readZiplist } from '../../persistence/rdb/ziplist.js';
import type { Reader } from '../../persistence/reader.js';
import type { Writer } from '../../persistence/writer.js';
import { packedText } from '../shared/listpack.js';
import { List } from './list.js';

/** Redis's default size for a node of a list. */
const LIST_NODE_BYTES = 8192;

/** A node of a list is one element, or a listpack. */
const PLAIN_NODE = 1;
const PACKED_NODE = 2;

export const listRdb: RdbCodec<List> = {
  reads: [Type.LIST, Type.LIST_ZIPLIST, Type.LIST_ZIPLISTS, Type.LIST_QUICKLIST],
  recordTypeOf: (_, version) => (version < FIRST_WITH_LISTPACKS ? Type.LIST : Type.LIST_QUICKLIST),
  write: writeList,
  read: readList,
};

function writeList(out: Writer, list: List, type: number | bigint): void {
  if (type === Type.LIST) {
    out.length(list.size);
    for (let i = 0; i < list.size; i++) out.string(list.at(i));
    return;
  }
  const nodes = out.inner();
  let count = 0;
  for (let i = 0; i < list.size; count++) {
    nodes.length(PACKED_NODE);
    const pack = new ListpackWriter(nodes);
    do pack.add(list.at(i++));
    while (i < list.size && fitsNode(list.at(i), LIST_NODE_BYTES - pack.size));
    pack.end();
  }
  out.length(count);
  out.raw(nodes.view());
}

/** A UTF-16 unit is at most three bytes, which mostly settles it without reading the text. */
function fitsNode(element: string, room: number): boolean {
  return 3 * element.length + 4 <= room || packedText(element) <= room;
}

function readList(input: Reader, type: number | bigint): List {
  if (type === Type.LIST_ZIPLIST) return List.from(readZiplist(input).map(String));
  if (type === Type.LIST) return List.from(input.list(() => input.text()));
  return List.fromNodes(
    input.list(() =>
      type === Type.LIST_ZIPLISTS ? readZiplist(input).map(String) : readNode(input),
    ),
  );
}

function readNode(input: Reader): string[] {
  const container = input.counter();
  if (container === PLAIN_NODE) return [input.text()];
  return container === PACKED_NODE ? readListpack(input).map(String) : malformed();
}
