// A store for express-session in one process, with a bound on memory.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import express from 'express';
import session, { type SessionData } from 'express-session';
import { Cache } from 'keyloft';

const maxAge = 30 * 60_000;

class CacheStore extends session.Store {
  readonly #sessions = new Cache<string, string>({ maxMemory: '64mb', ttl: maxAge, sliding: true });

  get(id: string, done: (error: null, data?: SessionData) => void) {
    const text = this.#sessions.get(id);
    done(null, text && JSON.parse(text));
  }

  set(id: string, data: SessionData, done?: () => void) {
    this.#sessions.set(id, JSON.stringify(data));
    done?.();
  }

  destroy(id: string, done?: () => void) {
    this.#sessions.delete(id);
    done?.();
  }
}

const secret = crypto.randomUUID(); // in production, from your configuration
const options = { secret, resave: false, saveUninitialized: false, rolling: true };
const app = express().use(session({ ...options, cookie: { maxAge }, store: new CacheStore() }));
app.get('/', (request, response) => {
  const data = request.session as { visits?: number };
  response.json((data.visits = (data.visits ?? 0) + 1));
});

const server = app.listen(0, '127.0.0.1');
await once(server, 'listening');
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
const [cookie] = (await fetch(url)).headers.getSetCookie()[0].split(';');
assert.equal(await (await fetch(url, { headers: { cookie } })).json(), 2);
server.close();
