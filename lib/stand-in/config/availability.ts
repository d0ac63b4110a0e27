// The settings that not every server has.

import { REDIS_7_0, REDIS_7_2, since, type Since } from '../../protocol/versions.js';

/** Names by the first servers that have them. The first match counts. */
const NEWER: readonly [RegExp, Since][] = [
  [/^(?:set-max-listpack-|locale-collate|cluster-announce-human)/, REDIS_7_2],
  [
    /-listpack-|^(?:latency-tracking|shutdown-|enable-|busy-reply-|maxmemory-clients|propagation-|aof-timestamp-|appenddirname)/,
    REDIS_7_0,
  ],
  [/^(?:bind-source-|socket-mark-|replica-ignore-disk-|repl-diskless-sync-max-)/, REDIS_7_0],
  [/^cluster-(?:allow-pubsubshard|announce-hostname|link-|preferred-|port)/, REDIS_7_0],
  [/-cpulist$|^(?:hide-user-data-|max-new-)/, since('redis@7.4', 'valkey@8.0')],
  [/^(?:cluster-compatibility-|replica-full-sync-|search-)/, since('redis@8.0')],
  [/^(?:import-mode|commandlog-|availability-zone)/, since('valkey@8.1')],
];

/** The servers that know a setting by this name. */
export function serversWith(name: string): Partial<Since> {
  return NEWER.find(([names]) => names.test(name))?.[1] ?? {};
}
