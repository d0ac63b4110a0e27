// The modules that Redis ships with, as far as the stand-in has their commands. Libraries look for
// them before they use those.

import { record, type Reply } from '../protocol/reply.js';
import { since, type Version } from '../protocol/versions.js';

const BUNDLED = since('redis@8.0');

const MODULES = [
  { name: 'bf', file: 'redisbloom', usedBy: '', using: '' },
  { name: 'search', file: 'redisearch', usedBy: '', using: 'ReJSON' },
  { name: 'ReJSON', file: 'rejson', usedBy: 'search', using: '' },
];

/** What MODULE LIST replies, and HELLO ends with. */
export function moduleList(version: Version): Reply[] {
  return modulesOf(version).map(({ name, ver, file }) =>
    record({ name, ver, path: `/usr/local/lib/redis/modules/${file}.so`, args: [] }),
  );
}

/** The line of INFO for each module. */
export function moduleLines(version: Version): string[] {
  return modulesOf(version).map(
    ({ name, ver, usedBy, using }) =>
      `name=${name},ver=${ver},api=1,filters=0,usedby=[${usedBy}],using=[${using}],options=[handle-io-errors]`,
  );
}

/** A module has the server's release, with two decimal digits for each part. */
function modulesOf(version: Version): ((typeof MODULES)[number] & { ver: number })[] {
  const ver = version.release.split('.').reduce((sum, part) => 100 * sum + Number(part), 0);
  return version.has(BUNDLED) ? MODULES.map((module) => ({ ...module, ver })) : [];
}
