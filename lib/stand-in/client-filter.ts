// The filters of CLIENT KILL, which Valkey's CLIENT LIST takes too.

import { parseInt64 } from '../encoding/int64.js';
import { fail, SYNTAX } from '../engine/errors.js';
import { Arguments, integer, integerIn, oneOf } from '../protocol/arguments.js';
import { since } from '../protocol/versions.js';
import { formatAddress } from './address.js';
import { flagsOf, secondsSince } from './client-info.js';
import type { Session } from './session.js';

type ClientTest = (client: Session) => boolean;

/** A test of all the filters in `words`. Of two with one name, the later counts. */
export function clientFilter(words: readonly string[], session: Session): ClientTest {
  const hasMore = session.version.has(since('valkey@9.0'));
  const tests = new Map<string, ClientTest>();
  for (const args = new Arguments(words); args.remaining > 0;) {
    const word = args.keyword();
    const name = hasMore ? word.replace(/^NOT-(?!MAXAGE|IDLE|SKIPME)/, '') : word;
    const value = args.next();
    const test =
      commonTest(name, value, args, session) ?? (hasMore ? valkeyTest(name, value) : fail(SYNTAX));
    tests.set(word, name === word ? test : (client) => !test(client));
  }
  return (client) => [...tests.values()].every((test) => test(client));
}

function commonTest(
  name: string,
  value: string,
  rest: Arguments,
  session: Session,
): ClientTest | undefined {
  const { server, version } = session;
  switch (name) {
    case 'ID': {
      const texts = [value];
      const takesMany = version.has(since('valkey@8.1'));
      while (takesMany && rest.remaining > 0 && parseInt64(rest.peek()) !== undefined)
        texts.push(rest.next());
      const ids = texts.map((id) =>
        integerIn(id, 1, Infinity, 'ERR client-id should be greater than 0'),
      );
      return ({ id }) => ids.includes(id);
    }
    case 'MAXAGE': {
      if (!version.has(since('redis@7.4', 'valkey@8.0'))) return undefined;
      const age = seconds('maxage', value);
      return (client) => secondsSince(client.createdAt, client) >= age;
    }
    case 'TYPE': {
      const types = ['NORMAL', 'PUBSUB', 'MASTER', 'REPLICA', 'SLAVE'];
      if (version.product === 'valkey') types.push('PRIMARY');
      const type = oneOf(value, types, `ERR Unknown client type '${value}'`);
      return ({ subscriptions }) => type === (subscriptions.size > 0 ? 'PUBSUB' : 'NORMAL');
    }
    case 'ADDR':
      return ({ address }) => address === value;
    case 'LADDR':
      return () => value === formatAddress(server.address);
    case 'USER': {
      const wanted = server.users.find(value) ?? fail(`ERR No such user '${value}'`);
      return ({ user }) => user === wanted;
    }
    case 'SKIPME':
      return oneOf(value, ['YES', 'NO']) === 'YES' ? (client) => client !== session : () => true;
    default:
      return undefined;
  }
}

function valkeyTest(name: string, value: string): ClientTest {
  switch (name) {
    case 'NAME':
      return (client) => client.name === value;
    case 'LIB-NAME':
      return ({ libraryName }) => libraryName === value;
    case 'LIB-VER':
      return ({ libraryVersion }) => libraryVersion === value;
    case 'IP':
      return ({ address }) => address.startsWith(`${value}:`);
    case 'IDLE': {
      const idle = seconds('idle', value);
      return (client) => secondsSince(client.lastActiveAt, client) >= idle;
    }
    case 'DB': {
      const wanted = integerIn(value, 0, 15, 'ERR DB number should be between 0 and 15');
      return ({ index }) => index === wanted;
    }
    case 'FLAGS':
      if (/[^OSMPxbtRBdcuAUreTIiEN]/.test(value))
        fail(`ERR Unknown flags found in the provided filter: ${value}`);
      return (client) => value.split('').every((flag) => flagsOf(client).includes(flag));
    case 'CAPA':
      if (/[^r]/.test(value)) fail(`ERR Unknown capa found in the provided filter: ${value}`);
      return ({ followsRedirects }) => followsRedirects || value === '';
    default:
      return fail(SYNTAX);
  }
}

function seconds(name: string, text: string): number {
  const value = integer(text, `ERR ${name} is not an integer or out of range`);
  return value > 0 ? value : fail(`ERR ${name} should be greater than 0`);
}
