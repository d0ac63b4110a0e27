import { needsMemory } from '../../database/database.js';
import { CommandTable } from '../../protocol/command-table.js';
import type { CommandGroup } from '../../protocol/descriptor.js';
import { DEFAULT_SERVER, Version, type ServerName } from '../../protocol/versions.js';
import { bitmapHandlers } from '../../types/bitmap/handlers.js';
import { bloomHandlers } from '../../types/bloom/handlers.js';
import { conditionalHandlers } from '../../types/conditional/handlers.js';
import { geoHandlers } from '../../types/geo/handlers.js';
import { hashHandlers } from '../../types/hash/handlers.js';
import { hyperLogLogHandlers } from '../../types/hyperloglog/handlers.js';
import { jsonHandlers } from '../../types/json/handlers.js';
import { keyHandlers } from '../../types/key/handlers/index.js';
import { listHandlers } from '../../types/list/handlers.js';
import type { TypeFolder } from '../../types/listing.js';
import { searchHandlers } from '../../types/search/handlers/index.js';
import { setHandlers } from '../../types/set/handlers.js';
import { sortedSetHandlers } from '../../types/sorted-set/handlers/index.js';
import { streamHandlers } from '../../types/stream/handlers/index.js';
import { stringHandlers } from '../../types/string/handlers.js';
import type { ExactDatabase } from '../server/server.js';
import type { ServerGroup, Session } from '../session.js';
import { aclHandlers } from './acl.js';
import { clientHandlers } from './client.js';
import { commandHandlers } from './command.js';
import { connectionHandlers } from './connection.js';
import { diagnosticHandlers } from './diagnostics.js';
import { functionHandlers } from './function.js';
import { persistenceHandlers } from './persistence.js';
import { pubSubHandlers } from './pub-sub.js';
import { clusterHandlers, replicationHandlers, waitHandlers } from './replication.js';
import { scriptingHandlers } from './scripting.js';
import { serverHandlers } from './server.js';
import { trackingHandlers } from './tracking.js';
import { transactionHandlers } from './transaction.js';

const TYPE_HANDLERS: Record<TypeFolder, CommandGroup<ExactDatabase>> = {
  strings: stringHandlers,
  conditionals: conditionalHandlers,
  bitmaps: bitmapHandlers,
  hashes: hashHandlers,
  lists: listHandlers,
  sets: setHandlers,
  sortedSets: sortedSetHandlers,
  geo: geoHandlers,
  hyperLogLogs: hyperLogLogHandlers,
  streams: streamHandlers,
  bloomFilters: bloomHandlers,
  json: jsonHandlers,
  search: searchHandlers,
};

/** Changes the commands of a lone server into those of another kind, such as a cluster's node. */
export type Revision = (groups: readonly ServerGroup[]) => readonly ServerGroup[];

const unrevised: Revision = (groups) => groups;

const tables = new Map<Revision, { [Name in ServerName]?: CommandTable<ExactDatabase, Session> }>();

/** The commands of `server`. The first of a kind builds the table, and the others share it. */
export function redisCommands(
  revise = unrevised,
  server = DEFAULT_SERVER,
): CommandTable<ExactDatabase, Session> {
  const versions = tables.get(revise) ?? {};
  tables.set(revise, versions);
  return (versions[server] ??= new CommandTable<ExactDatabase, Session>(
    revise([
      keyHandlers,
      ...Object.values(TYPE_HANDLERS),
      connectionHandlers,
      clientHandlers,
      trackingHandlers,
      transactionHandlers,
      pubSubHandlers,
      scriptingHandlers,
      functionHandlers,
      serverHandlers,
      aclHandlers,
      commandHandlers,
      diagnosticHandlers,
      persistenceHandlers,
      replicationHandlers,
      waitHandlers,
      clusterHandlers,
    ]),
    needsMemory,
    new Version(server),
  ));
}
