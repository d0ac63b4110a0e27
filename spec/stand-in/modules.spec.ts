import { expect, it } from 'vitest';
import { StandIn } from '../../lib/stand-in/index.js';
import { WireClient } from '../support/wire-client.js';

it.each([
  ['redis@8.0', 80002],
  ['redis@8.4', 80400],
] as const)('%s lists the modules whose commands it has', (server, ver) => {
  const redis = new StandIn({ server });
  const names = ['bf', 'search', 'ReJSON'];
  expect(redis.call('MODULE', 'LIST')).toEqual(
    names.map((name) => ['name', name, 'ver', ver, 'path', expect.any(String), 'args', []]),
  );
  expect(String(redis.call('INFO', 'modules')).match(/^module:name=\w+,ver=\d+/gm)).toEqual(
    names.map((name) => `module:name=${name},ver=${ver}`),
  );
  expect(new WireClient(redis).send('HELLO', '3')).toContain(`%[$name $ReJSON $ver :${ver} `);
});

it.each(['redis@7.4', 'valkey@9.1'] as const)('%s has no modules, nor their settings', (server) => {
  const redis = new StandIn({ server });
  expect(redis.call('MODULE', 'LIST')).toEqual([]);
  expect(redis.call('INFO', 'modules')).toBe('# Modules\r\n');
  expect(redis.call('CONFIG', 'GET', 'search-*')).toEqual([]);
});
