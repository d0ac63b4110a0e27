import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createIoredis } from 'keyloft/ioredis';
import { StandIn } from 'keyloft/stand-in';
import { createApp } from './app.js';
import { ShopDatabase } from './database.js';

/** Starts two instances of the API on loopback, with stand-ins for all that they depend on. */
export async function startShop(): Promise<string[]> {
  async function serve(listener: RequestListener): Promise<string> {
    const server = createServer(listener).listen(0, '127.0.0.1');
    await once(server, 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  const database = new ShopDatabase();
  const standIn = new StandIn();
  const ratesUrl = await serve((_, response) => {
    response.writeHead(200, { 'Cache-Control': 'max-age=300, stale-if-error=3600' });
    response.end(JSON.stringify({ usd: 1.25 }));
  });

  function startInstance(): Promise<string> {
    const redis = createIoredis(standIn); // in production: new Redis(url)
    return serve(createApp({ database, redis, ratesUrl }));
  }

  return [await startInstance(), await startInstance()];
}
