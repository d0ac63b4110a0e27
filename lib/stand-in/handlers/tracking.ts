import { upToNul } from '../../encoding/bytes.js';
import { compareBytes } from '../../encoding/order.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { Arguments, integer, oneOf } from '../../protocol/arguments.js';
import { command, group } from '../../protocol/descriptor.js';
import { NO_KEYS } from '../../protocol/keys.js';
import { OK, record, set } from '../../protocol/reply.js';
import type { Tracker } from '../server/client.js';
import { hasPrefix } from '../server/tracking.js';
import type { ServerGroup, Session } from '../session.js';
import { DIRECT } from './flags.js';

interface TrackingOptions {
  flags: Set<string>;
  prefixes: string[];
  redirect: number;
}

export const trackingHandlers: ServerGroup = group('connection', ['connection'], {
  'client|tracking': command(-3, DIRECT, NO_KEYS, (_, args, session) => {
    const options = parseOptions(new Arguments(args, 1), session);
    const { tracking } = session.server;
    if (oneOf(args[0], ['ON', 'OFF']) === 'OFF') tracking.stop(session);
    else tracking.start(session, toTracker(options, session.tracker));
    return OK;
  }),

  'client|caching': command(3, DIRECT, NO_KEYS, (_, [answer], { tracker }) => {
    if (!tracker) {
      fail(
        'ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN ' +
          'or OPTOUT mode enabled',
      );
    }
    const choice = oneOf(answer, ['YES', 'NO']);
    const mode = choice === 'YES' ? 'OPTIN' : 'OPTOUT';
    if (tracker.mode !== mode.toLowerCase()) {
      fail(`ERR CLIENT CACHING ${choice} is only valid when tracking is enabled in ${mode} mode.`);
    }
    tracker.caching = true;
    return OK;
  }),

  'client|getredir': command(
    2,
    DIRECT,
    NO_KEYS,
    (_, _args, { tracker }) => tracker?.redirect ?? -1,
  ),

  'client|trackinginfo': command(2, DIRECT, NO_KEYS, (_, _args, { tracker }) =>
    record({
      flags: set(tracker ? flagsOf(tracker) : ['off']),
      redirect: tracker?.redirect ?? -1,
      prefixes: tracker?.prefixes ?? [],
    }),
  ),
});

function parseOptions(args: Arguments, session: Session): TrackingOptions {
  const options: TrackingOptions = { flags: new Set(), prefixes: [], redirect: 0 };
  while (args.remaining > 0) {
    if (args.accept('PREFIX', 1)) {
      options.prefixes.push(args.next());
    } else if (args.accept('REDIRECT', 1)) {
      if (options.redirect) fail('ERR A client can only redirect to a single other client');
      options.redirect = integer(args.next());
      if (!session.server.clients.has(options.redirect)) {
        fail('ERR The client ID you want redirect to does not exist');
      }
    } else {
      options.flags.add(oneOf(args.next(), ['BCAST', 'OPTIN', 'OPTOUT', 'NOLOOP'], SYNTAX));
    }
  }
  return options;
}

function toTracker({ flags, prefixes, redirect }: TrackingOptions, old?: Tracker): Tracker {
  const [bcast, optIn, optOut] = ['BCAST', 'OPTIN', 'OPTOUT'].map((flag) => flags.has(flag));
  const beforeDisabling =
    'before disabling tracking for this client, and then re-enabling it with a different mode.';
  if (!bcast && prefixes.length > 0) fail('ERR PREFIX option requires BCAST mode to be enabled');
  if (old && bcast !== (old.mode === 'bcast')) {
    fail(`ERR You can't switch BCAST mode on/off ${beforeDisabling}`);
  }
  if (bcast && (optIn || optOut)) fail('ERR OPTIN and OPTOUT are not compatible with BCAST');
  if (optIn && optOut) fail("ERR You can't specify both OPTIN mode and OPTOUT mode");
  if ((optIn && old?.mode === 'optout') || (optOut && old?.mode === 'optin')) {
    fail(`ERR You can't switch OPTIN/OPTOUT mode ${beforeDisabling}`);
  }

  const existing = old?.prefixes ?? [];
  prefixes.forEach((prefix, i) => {
    refuseOverlap(prefix, existing, 'an existing');
    refuseOverlap(prefix, prefixes.slice(i + 1), 'another provided');
  });
  const added = bcast && prefixes.length === 0 ? [''] : prefixes;
  return {
    mode: bcast ? 'bcast' : optIn ? 'optin' : optOut ? 'optout' : 'default',
    redirect,
    noLoop: flags.has('NOLOOP'),
    prefixes: [...new Set([...existing, ...added])].sort(compareBytes),
    caching: old?.caching ?? false,
    redirectIsBroken: false,
  };
}

function refuseOverlap(prefix: string, others: readonly string[], which: string): void {
  const other = others.find((each) => hasPrefix(each, prefix) || hasPrefix(prefix, each));
  if (other === undefined) return;
  fail(
    `ERR Prefix '${upToNul(prefix)}' overlaps with ${which} prefix '${upToNul(other)}'. ` +
      'Prefixes for a single client must not overlap.',
  );
}

function flagsOf({ mode, caching, noLoop, redirectIsBroken }: Tracker): string[] {
  const flags = mode === 'default' ? ['on'] : ['on', mode];
  if (caching && mode !== 'default') flags.push(mode === 'optin' ? 'caching-yes' : 'caching-no');
  if (noLoop) flags.push('noloop');
  if (redirectIsBroken) flags.push('broken_redirect');
  return flags;
}
