// Builds next-app/, and runs two instances of it on one Redis.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { freePort, type RedisServer, startRedis } from '../support/redis-server.js';
import { OFFLINE } from './programs.js';
import { Project } from './project.js';

const PATIENCE = 300_000;
const until = <Result>(check: () => Promise<Result>) =>
  vi.waitFor(check, { timeout: 40_000, interval: 100 });

const project = new Project();
const processes: ChildProcess[] = [];
let redis: RedisServer;
let here: string;
let there: string;
let complaints = '';

function next(args: string[], more = {}) {
  const TITLE_FILE = join(project.path, 'title');
  const env = {
    ...OFFLINE,
    NODE_ENV: 'production',
    NEXT_TELEMETRY_DISABLED: '1',
    TITLE_FILE,
    ...more,
  };
  const child = spawn(process.execPath, ['node_modules/next/dist/bin/next', ...args], {
    cwd: project.path,
    env,
  });
  processes.push(child);
  return child;
}

async function start() {
  const port = await freePort();
  const server = next(['start', '-H', '127.0.0.1', '-p', `${port}`], {
    REDIS_URL: `redis://${redis.host}:${redis.port}`,
  });
  server.stderr.on('data', (chunk) => (complaints += chunk));
  const url = `http://127.0.0.1:${port}`;
  await until(() => shown(`${url}/local`));
  return url;
}

async function shown(url: string) {
  return /<output>(.*?)<\/output>/.exec(await (await fetch(url)).text())?.[1];
}

/** Changes the title behind the cache's back. Next.js stores a result after it has responded. */
async function changeOnceStored(title: string) {
  await sleep(1000);
  project.write('title', title);
}

async function revalidate(instance: string, what: object) {
  const { status } = await fetch(`${instance}/api`, { method: 'POST', body: JSON.stringify(what) });
  expect(status).toBe(200);
}

beforeAll(async () => {
  cpSync(join(import.meta.dirname, 'next-app'), project.path, { recursive: true });
  for (const [name, folder] of Object.entries({
    next: '.',
    react: '.',
    'react-dom': '.',
    ioredis: '../..',
  })) {
    const installed = realpathSync(join(import.meta.dirname, folder, 'node_modules', name));
    symlinkSync(installed, join(project.path, 'node_modules', name));
  }
  project.write('title', 'built');
  const build = next(['build']);
  const [output, errors, [status]] = await Promise.all([
    text(build.stdout),
    text(build.stderr),
    once(build, 'exit'),
  ]);
  if (status !== 0) throw new Error(output + errors);
  vi.stubEnv('REDIS_SERVER', process.env.REDIS_SERVER ?? 'redis-server');
  redis = await startRedis();
  here = await start();
  there = await start();
}, PATIENCE);

afterAll(async () => {
  for (const child of processes) child.kill('SIGKILL');
  await redis?.stop();
  project.remove();
});

it('prerenders a page that uses caches on monotonicClock', async () => {
  expect(await shown(`${here}/local`)).toBe('22300');
});

describe.each([
  ['a prerendered page', 'post'],
  ["'use cache' in a dynamic page", 'live'],
  ['the data cache', 'api'],
])('%s', (_, name) => {
  const shows = (instance: string, title: string) =>
    until(async () => expect(await shown(`${instance}/${name}`)).toBe(title));

  it('is shared', async () => {
    project.write('title', 'first');
    expect(await shown(`${here}/${name}`)).toBe('first');
    await changeOnceStored('unseen');
    expect(await shown(`${here}/${name}`)).toBe('first');
    expect(await shown(`${there}/${name}`)).toBe('first');
  });

  it.each([
    ['its tag', { tag: name, profile: { expire: 0 } }],
    ['its path', { path: `/${name}` }],
  ])('expires on the other instance by %s', async (title, what) => {
    project.write('title', title);
    await revalidate(here, what);
    await shows(there, title);
    // A render that began as the news arrived is not kept, and the next one is.
    await shows(there, title);
    await changeOnceStored('unseen');
    await shows(here, title);
  });

  it('is served stale once its tag is revalidated, and then replaced', async () => {
    project.write('title', 'last');
    await revalidate(there, { tag: name, profile: 'max' });
    expect(await shown(`${there}/${name}`)).toBe('its path');
    await shows(here, 'last');
    await shows(there, 'last');
  });
});

it('shares a page of the Pages Router, and its revalidation', async () => {
  project.write('title', 'first');
  expect(await shown(`${here}/classic`)).toBe('first');
  await changeOnceStored('second');
  expect(await shown(`${there}/classic`)).toBe('first');
  await fetch(`${there}/api/renew`);
  await changeOnceStored('unseen');
  await until(async () => expect(await shown(`${here}/classic`)).toBe('second'));
});

it('has logged no error', () => expect(complaints).toBe(''));
