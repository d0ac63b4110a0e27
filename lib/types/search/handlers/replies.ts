import { double, map, type Protocol, type Reply, status } from '../../../protocol/reply.js';
import { formatNumber } from '../format.js';
import type { Cells, FtValue } from '../query/cells.js';

/** One document or row. A reply has only the parts that were asked for. */
export interface Result {
  key?: string;
  score?: number;
  cells?: Cells;
}

/** A map whose names are simple strings. It leaves out what is `undefined`. */
export function labelled(fields: Record<string, Reply | undefined>): Reply {
  return map(
    Object.entries(fields).flatMap(([name, value]) =>
      value === undefined ? [] : [status(name), value],
    ),
  );
}

/** The reply of FT.SEARCH or FT.AGGREGATE. */
export function resultsReply(protocol: Protocol, total: number, results: Result[]): Reply {
  const parts = results.map(({ key, score, cells }) => ({
    id: key,
    score: score === undefined ? undefined : double(score),
    extra_attributes: cells && map(cells.flatMap(([name, value]) => [name, toReply(value)])),
  }));
  if (protocol === 2) {
    return [
      total,
      ...parts.flatMap((part) => Object.values(part).filter((reply) => reply !== undefined)),
    ];
  }
  return labelled({
    attributes: [],
    format: status('STRING'),
    results: parts.map((part) => labelled({ ...part, values: [] })),
    total_results: total,
    warning: [],
  });
}

function toReply(value: FtValue): Reply {
  if (typeof value === 'number') return formatNumber(value);
  return Array.isArray(value) ? value.map(toReply) : value;
}
