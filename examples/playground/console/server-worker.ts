// The stand-in and the console's connection to it. In a worker, no command can freeze the page.
import type { Database } from 'keyloft';
import { Client } from './client.js';
import { KeyLister } from './key-lister.js';
import type { FromServer, ToServer } from './messages.js';
import { openStandIn } from './storage.js';

/** How often the keys are listed when no command comes, for their TTLs' sake. */
const REFRESH = 500;

const post = (message: FromServer): void => postMessage(message);

// Messages that come while the store opens would be lost, had they no listener yet.
addEventListener('message', (event) => void opening.then(() => receive(event.data)));
const opening = openStandIn((text) => post({ kind: 'storage', text }));
const { redis, isNew, save } = await opening;

const keys = new KeyLister(redis);
const client = new Client(redis, post, () => {
  keys.forgetValue();
  save();
});

if (isNew) {
  seed(redis.db);
  save();
}
report();
setInterval(() => {
  // After CLIENT REPLY OFF, no reply tells the client that a wait is over.
  client.advance();
  report();
}, REFRESH);

function receive(message: ToServer): void {
  if (message.kind === 'filter') keys.pattern = message.pattern;
  else if (message.kind === 'choose') keys.choose(message.name);
  else if (message.kind === 'stop') client.stop();
  else client.enter(message.text);
  report();
}

function report(): void {
  const { prompt } = client;
  post(prompt);
  post(keys.list(prompt.database));
}

function seed(db: Database): void {
  db.set('greeting', 'Hello from your browser');
  db.set('session:ada', '7f3a9c', { ex: 600 });
  db.hset('user:1', { name: 'Ada', city: 'London' });
  db.jsonSet('cart:ada', '$', { items: ['tea', 'scones'], paid: false });
  db.rpush('jobs', 'resize', 'email', 'invoice');
  db.sadd('tags', 'cache', 'redis', 'typescript');
  db.zadd('board', [
    { score: 120, member: 'ada' },
    { score: 95, member: 'grace' },
    { score: 80, member: 'alan' },
  ]);
  db.xadd('orders', '*', { product: '42', quantity: '1' });
}
