import { createRequire } from 'node:module';
import { Repository, Schema } from 'redis-om';
import { expect, it } from 'vitest';
import { createOn } from '../../lib/adapters/clients/node-redis-hook.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { adoptNodeRedis } from '../clients/versions.js';

// It has its own copy of node-redis.
const redis = createRequire(createRequire(import.meta.url).resolve('redis-om'))('redis');

it.each(['HASH', 'JSON'] as const)(
  'redis-om saves and finds entities as %s',
  async (dataStructure) => {
    const fields = {
      title: { type: 'text', sortable: true },
      email: { type: 'string' },
      genres: { type: 'string[]' },
      year: { type: 'number', sortable: true },
      live: { type: 'boolean' },
      studio: { type: 'point' },
    } as const;
    const client = await adoptNodeRedis(createOn(redis, new StandIn()) as never);
    const albums = new Repository(new Schema('album', fields, { dataStructure }), client as never);
    await albums.createIndex();
    const studio = { longitude: -0.178, latitude: 51.532 };
    await albums.save('1', {
      title: 'Falling Leaves',
      email: 'a-b@c.io',
      year: 1969,
      live: true,
      studio,
    });
    await albums.save('2', {
      title: 'The Long Fall',
      genres: ['prog rock', 'folk'],
      year: 1973,
      live: false,
    });

    const years = async (search: ReturnType<typeof albums.search>) =>
      (await search.sortDescending('year').all()).map(({ year }) => year);
    const where = (field: string) => albums.search().where(field);
    expect(await years(where('title').matches('falls'))).toEqual([1973, 1969]);
    expect(await years(where('title').matches('leeves', { fuzzyMatching: true }))).toEqual([1969]);
    expect(await years(where('email').equals('a-b@c.io').and('live').true())).toEqual([1969]);
    expect(await years(where('genres').contains('prog rock').or('year').lt(1900))).toEqual([1973]);
    expect(await years(where('year').not.between(1970, 1980))).toEqual([1969]);
    expect(
      await years(where('studio').inRadius((circle) => circle.origin(0, 51.5).radius(20).km)),
    ).toEqual([1969]);
    await albums.remove('1');
    expect(await albums.search().count()).toBe(1);
  },
);
