// The reply of FT.INFO. Figures about Redis's own structures, which we lack, are 0.

import type { Caller } from '../../../protocol/descriptor.js';
import { double, type Protocol, type Reply, status } from '../../../protocol/reply.js';
import type { FtInfo } from '../commands/indexes.js';
import type { FieldDefinition } from '../indexing/schema.js';
import { MOST_CURSORS } from './cursors.js';
import type { OpenCursors } from './open-cursors.js';
import { labelled } from './replies.js';

const MEGABYTE = 1 << 20;

export function infoReply(info: FtInfo, cursors: OpenCursors, caller: Caller): Reply {
  const { lastId, uses, records } = info.counters;
  const zero = double(0);
  const ratio = (part: number, whole: number): Reply => double(whole ? part / whole : 'nan');
  return labelled({
    index_name: info.name,
    index_options: [],
    index_definition: labelled({
      key_type: status(info.on.toUpperCase()),
      prefixes: info.prefixes,
      default_score: double(info.score),
      indexes_all: status('false'),
    }),
    attributes: info.fields.map((field) => describe(field, info, caller.protocol)),
    num_docs: info.documents,
    max_doc_id: lastId,
    num_terms: info.terms,
    num_records: records,
    inverted_sz_mb: zero,
    vector_index_sz_mb: zero,
    total_inverted_index_blocks: 0,
    offset_vectors_sz_mb: zero,
    doc_table_size_mb: zero,
    sortable_values_size_mb: zero,
    key_table_size_mb: zero,
    tag_overhead_sz_mb: zero,
    text_overhead_sz_mb: zero,
    total_index_memory_sz_mb: double(info.memory / MEGABYTE),
    geoshapes_sz_mb: zero,
    records_per_doc_avg: ratio(records, info.documents),
    bytes_per_record_avg: ratio(0, records),
    offsets_per_term_avg: ratio(0, records),
    offset_bits_per_record_avg: ratio(0, records),
    hash_indexing_failures: info.failures,
    total_indexing_time: zero,
    indexing: 0,
    percent_indexed: double(1),
    number_of_uses: uses,
    cleaning: 0,
    gc_stats: labelled({
      bytes_collected: zero,
      total_ms_run: zero,
      total_cycles: zero,
      average_cycle_time_ms: double('nan'),
      last_run_time_ms: zero,
      gc_numeric_trees_missed: zero,
      gc_blocks_denied: zero,
    }),
    cursor_stats: labelled({
      global_idle: cursors.size,
      global_total: cursors.size,
      index_capacity: MOST_CURSORS,
      index_total: cursors.idsOn(info.name).length,
    }),
    stopwords_list: info.stopWords,
    'Index Errors': labelled({
      'indexing failures': info.failures,
      'last indexing error': info.lastFailure?.reason ?? 'N/A',
      'last indexing error key': info.lastFailure?.key ?? 'N/A',
      'background indexing status': 'OK',
    }),
  });
}

function describe(field: FieldDefinition, { on }: FtInfo, protocol: Protocol): Reply {
  const [text, tag] = [
    field.type === 'text' ? field : undefined,
    field.type === 'tag' ? field : undefined,
  ];
  const isAsWritten =
    field.unnormalized || on === 'json' || field.type === 'numeric' || tag?.caseSensitive;
  const flags = Object.entries({
    CASESENSITIVE: tag?.caseSensitive,
    SORTABLE: field.sortable,
    UNF: field.sortable && isAsWritten,
    NOSTEM: text?.noStem,
    NOINDEX: field.noIndex,
    INDEXEMPTY: (text ?? tag)?.indexEmpty,
    INDEXMISSING: field.indexMissing,
  }).flatMap(([flag, isSet]) => (isSet ? [status(flag)] : []));
  const settings = {
    identifier: field.path,
    attribute: field.name,
    type: status(field.type.toUpperCase()),
    ...(text && { WEIGHT: double(text.weight ?? 1) }),
    ...(tag && { SEPARATOR: tag.separator! }),
    ...(field.type === 'vector' && {
      algorithm: status((field.algorithm ?? 'flat').toUpperCase()),
      data_type: status((field.element ?? 'float32').toUpperCase()),
      dim: field.dimensions,
      distance_metric: status(field.metric.toUpperCase()),
    }),
  };
  if (protocol === 3) return labelled({ ...settings, flags });
  return [...Object.entries(settings).flatMap(([name, value]) => [status(name), value]), ...flags];
}
