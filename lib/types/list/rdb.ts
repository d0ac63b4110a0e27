import { malformed } from '../../persistence/errors.js';
import { type RdbCodec, whole } from '../../persistence/rdb/codec.js';
import { ListpackWriter, readListpack } from '../../persistence/rdb/listpack.js';
import * as Type from '../../persistence/rdb/types.js';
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
  reads: [Type.LIST_QUICKLIST],
  recordTypeOf: () => Type.LIST_QUICKLIST,
  write: writeList,
  read: readList,
};

function writeList(out: Writer, list: List): void {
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

function readList(input: Reader): List {
  const nodes: string[][] = [];
  input.repeat(() => {
    const node = input.counter();
    if (node === PLAIN_NODE) nodes.push([input.text()]);
    else if (node === PACKED_NODE) nodes.push(readListpack(input).map(String));
    else malformed();
  });
  const list = List.fromNodes(nodes);
  return whole(list, list.size);
}
