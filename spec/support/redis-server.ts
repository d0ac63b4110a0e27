import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A real Redis that this process started. */
export interface RedisServer {
  readonly host: string;
  readonly port: number;
  stop(): Promise<void>;
}

const host = '127.0.0.1';

/** Starts the server that `REDIS_SERVER` names on a free loopback port, with `flags` added. */
export async function startRedis(...flags: string[]): Promise<RedisServer> {
  const program = process.env.REDIS_SERVER;
  if (!program) throw new Error('Set REDIS_SERVER to a Redis 8.0 server; .ci/redis8 prints one');

  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), 'keyloft-redis-'));
  const settings = ['--bind', host, '--port', String(port), '--dir', dir, '--save', '', ...flags];
  const child = spawn(program, settings, { stdio: ['ignore', 'pipe', 'inherit'] });
  const cleanUp = () => {
    child.kill('SIGKILL');
    rmSync(dir, { recursive: true, force: true });
  };
  process.once('exit', cleanUp);

  let log = '';
  const isReady = await new Promise<boolean>((resolve, reject) => {
    child.stdout.on('data', (chunk) => {
      if ((log += chunk).includes('Ready to accept connections')) resolve(true);
    });
    child.once('error', reject);
    child.once('close', () => resolve(false));
  });
  // Another process may have taken the port since it was found free.
  if (log.includes(`:${port}: bind: Address already in use`)) return startRedis(...flags);
  if (!isReady) throw new Error(`${program} did not start:\n${log}`);

  return {
    host,
    port,
    async stop() {
      const running = child.exitCode === null && child.signalCode === null;
      process.off('exit', cleanUp);
      cleanUp();
      if (running) await once(child, 'exit');
    },
  };
}

/** A loopback port that nothing is listening on. */
export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, host);
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
