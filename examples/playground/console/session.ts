import type { StandIn } from 'keyloft/stand-in';

/** The state of the console's connection. */
export interface Session {
  id: string;
  address: string;
  name: string;
  protocol: string;
  database: number;
  inTransaction: boolean;
  isWatching: boolean;
  isBlocked: boolean;
  isSubscribed: boolean;
  isMonitoring: boolean;
}

export const NEW_SESSION = parse('id=0 addr= name= flags=N db=0 watch=0 resp=2');

/** Asks the server, since scripts, RESET and failed commands make it hard to tell from outside. */
export function readSession(redis: StandIn): Session {
  return parse(String(redis.call('CLIENT', 'LIST')));
}

function parse(client: string): Session {
  const fields = Array.from(client.matchAll(/([\w-]+)=(\S*)/g), ([, name, value]) => [name, value]);
  const { id, addr, name, resp, db, flags, watch }: Record<string, string> =
    Object.fromEntries(fields);
  return {
    id,
    address: addr,
    name,
    protocol: resp,
    database: Number(db),
    inTransaction: flags.includes('x'),
    isWatching: watch !== '0',
    isBlocked: flags.includes('b'),
    isSubscribed: flags.includes('P'),
    isMonitoring: flags.includes('O'),
  };
}
