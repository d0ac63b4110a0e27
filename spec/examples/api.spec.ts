import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished, vi } from 'vitest';

const get = async (url: string) => (await fetch(url)).json();

const put = async (url: string, euros: unknown) => {
  const headers = { 'Content-Type': 'application/json' };
  return (await fetch(url, { method: 'PUT', headers, body: JSON.stringify({ euros }) })).status;
};

it('serves a list from few queries, and shows a write on the other instance', async () => {
  const env = { ...process.env, TSX_TSCONFIG_PATH: 'examples/tsconfig.json' };
  const shop = spawn(process.execPath, ['--import', 'tsx', 'examples/api/index.ts'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void shop.kill());
  const [here, there] = new Set(String(await once(shop.stdout, 'data')).match(/http:[^ ]+:\d+/g));

  const products = await get(`${here}/products`);
  expect(products).toHaveLength(12);
  expect(products[2]).toEqual({ id: 2, name: 'Anvil 2', maker: 'Crank', euros: 12, dollars: 15 });
  expect(await get(`${here}/products`)).toEqual(products);
  expect(await get(`${here}/stats`)).toMatchObject({
    makers: { loads: 1 },
    rates: { hits: 12 },
    sizes: { length: 5 },
  });

  expect(await get(`${here}/products/2`)).toEqual(products[2]);
  const writes = [
    put(`${there}/products/2`, 20),
    put(`${there}/products/99`, 1),
    put(`${there}/products/2`, 'free'),
  ];
  expect(await Promise.all(writes)).toEqual([204, 404, 400]);
  await vi.waitFor(
    async () => expect(await get(`${here}/products/2`)).toMatchObject({ dollars: 25 }),
    20_000,
  );
  expect((await get(`${here}/products`))[2]).toMatchObject({ euros: 20 });
});
