// Set SCREENSHOTS to a directory to keep pictures of the page.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Browser, BrowserContext, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { serve } from '../../examples/playground/site.js';
import { launchChromium } from '../support/chromium.js';

const PATIENCE = 50_000;
vi.setConfig({ hookTimeout: PATIENCE, testTimeout: 3 * PATIENCE });

const directory = mkdtempSync(join(tmpdir(), 'keyloft-playground-'));
let browser: Browser;
let site: Awaited<ReturnType<typeof serve>>;
let context: BrowserContext;
let page: Page;
let problems: string[];

beforeAll(async () => {
  site = await serve(0);
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  await site?.stop();
  rmSync(directory, { recursive: true });
});

beforeEach(async () => {
  problems = [];
  context = await browser.newContext({ viewport: { width: 1100, height: 560 } });
  context.on('weberror', (error) => problems.push(error.error().message));
  context.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  context.on(
    'request',
    (request) => request.url().startsWith(site.url) || problems.push(request.url()),
  );
  page = await open();
});

afterEach(async () => {
  await context.close();
  expect(problems).toEqual([]);
});

async function open() {
  const tab = await context.newPage();
  await tab.goto(site.url);
  await tab.locator('#keys .key').first().waitFor();
  return tab;
}

const eventually = (read: () => Promise<unknown>) => expect.poll(read, { timeout: PATIENCE });
const textOf = (selector: string, tab = page) =>
  eventually(() => tab.locator(selector).textContent());
const lastOutput = (tab = page) => textOf('#output > :last-child', tab);
const cellsOf = (table: string) =>
  page
    .locator(`${table} tbody tr`)
    .evaluateAll((rows: HTMLTableRowElement[]) =>
      rows.map((row) => Array.from(row.cells, (cell) => cell.textContent)),
    );
const keyRow = (name: string) =>
  eventually(async () => (await cellsOf('#keys')).find(([key]) => key === name));

async function enter(line: string, tab = page) {
  await tab.getByLabel('Command', { exact: true }).fill(line);
  await tab.keyboard.press('Enter');
}

async function upload(contents: string | Buffer) {
  const path = join(directory, 'log');
  writeFileSync(path, contents);
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Open your access log' }).click();
  await (await chooser).setFiles(path);
}

describe('the console', () => {
  it('shows replies and errors in both protocols, and recalls commands', async () => {
    await enter('XRANGE orders + - COUNT x');
    await lastOutput().toMatch(/^\(error\) ERR /);
    await enter('EVAL "return {1, {\'é\', false}, {}}" 0');
    await lastOutput().toBe('1) (integer) 1\n2) 1) "é"\n   2) (nil)\n3) (empty)');
    await enter('*3');
    await lastOutput().toMatch(/unknown command '\*3'/);
    await enter('HELLO 3');
    await enter('HGETALL user:1');
    await lastOutput().toBe('1# "name" => "Ada"\n2# "city" => "London"');
    for (const key of ['ArrowUp', 'ArrowUp']) await page.keyboard.press(key);
    expect(await page.inputValue('#command')).toBe('HELLO 3');
  });

  it('lists keys live, in the selected database', async () => {
    await enter('SELECT 2');
    await enter('SET otp 4821 EX 3');
    await keyRow('otp').toEqual([
      'otp',
      'string',
      expect.stringMatching(/^\d s$/),
      expect.stringMatching(/^\d+ B$/),
    ]);
    await textOf('#key-count').toBe('0 keys in database 2');
    await enter("EVAL \"for i = 1, 5000 do redis.call('SET', 'k' .. i, i) end\" 0");
    await textOf('#key-count').toBe('200 of 5,000 keys in database 2');
    await page.getByLabel('Filter keys').fill('k499?');
    await textOf('#key-count').toBe('10 of 5,000 keys in database 2');
  });

  it('shows markup and raw bytes as text, and reads a key from the keyboard', async () => {
    await enter('SET "<img src=x>\\xff" "<b>bold</b>"');
    await page.getByRole('button', { name: '"<img src=x>\\xff"' }).focus();
    // A refresh of the table must leave the focus where it is.
    await page.waitForTimeout(700);
    await page.keyboard.press('Enter');
    await textOf('.value').toBe('"<b>bold</b>"');
    expect(await page.locator('#console :is(img, b)').count()).toBe(0);
  });

  it('runs pasted lines one by one', async () => {
    await page.focus('#command');
    await page.keyboard.insertText('DEL tmp\r\nGET greeting\r\n');
    await page.keyboard.press('Enter');
    await lastOutput().toBe('"Hello from your browser"');
  });

  it('stops a wait wherever the focus is, then runs what was typed in the same database', async () => {
    for (const line of ['SELECT 3', 'BLPOP nothing 0', 'MULTI']) await enter(line);
    await textOf('#pending').toBe('Next: MULTI');
    await page.getByRole('heading').first().click();
    await page.keyboard.press('Escape');
    await textOf('#prompt').toBe('[3](TX)>');
    expect(await page.isVisible('#stop')).toBe(false);
  });

  it("shows a tapped key's value in sight on a phone", async () => {
    await page.setViewportSize({ width: 360, height: 560 });
    const key = page.getByRole('button', { name: 'user:1' });
    await key.evaluate((button) => button.scrollIntoView({ block: 'end' }));
    await key.click();
    await textOf('.value').toBe('"name": "Ada"\n"city": "London"');
    const { y, height } = (await page.locator('.value pre').boundingBox())!;
    expect(y).toBeGreaterThan(0);
    expect(y + height).toBeLessThanOrEqual(560);
  });

  it('keeps keys, deadlines and deletions over a reload, and keeps a second tab from saving', async () => {
    await enter('DEL greeting');
    await enter('SET kept yes EX 7200');
    await keyRow('kept').toBeDefined();
    await textOf('#storage').toBe('Saved in this browser');

    const second = await open();
    await textOf('#storage', second).toMatch(/^Not saved: .*another tab/);
    await enter('FLUSHALL', second);
    await lastOutput(second).toBe('OK');
    await second.close();

    await page.reload();
    await keyRow('kept').toContain('2 h');
    await keyRow('greeting').toBeUndefined();
    await keyRow('cart:ada').toContain('json');
    await page.getByRole('button', { name: 'cart:ada' }).click();
    await textOf('.value').toMatch(/^{\n  "items": \[\n    "tea"/);
  });
});

describe('the hit-ratio chart', () => {
  it('replays a built-in workload', async () => {
    await page.getByLabel('Workload').selectOption('loop');
    await textOf('#replay-status').toBe('Replayed 200,000 requests for 20,000 keys');
    const rows = await cellsOf('#ratios');
    const FIFO = 4;
    expect(rows.map((row) => row[FIFO])).toEqual([...Array(13).fill('0.0%'), '90.0%']);
  });

  it('asks how to read an ambiguous log, replays it, and reads it again once corrected', async () => {
    const log = '\ufefftime,item\r\n1,<a>\r\n2,b\r\n3,<a>\r\n4,b\r\n';
    await upload(`${log}5,`);
    await textOf('#replay-status').toMatch(/Line 1, "time,item", has several columns/);
    await page.getByLabel('Column').fill('item');
    await page.keyboard.press('Enter');
    await textOf('#replay-status').toBe('Replayed 4 requests for 2 keys');
    await textOf('#log-summary').toMatch(/"item", such as "<a>", "b".\nLeft out 1 line/);
    expect((await cellsOf('#ratios')).at(-1)).toEqual(['2', ...Array(5).fill('50.0%')]);
    await upload(`${log}5,c`);
    await textOf('#replay-status').toBe('Replayed 5 requests for 3 keys');
  });

  it('has controls that agree with the charts after Back', async () => {
    await page.getByLabel('Filter keys').fill('user');
    await page.getByRole('switch').first().check();
    await upload('1,a1\n2,a2');
    await page.getByLabel('Column').fill('2');
    await page.keyboard.press('Enter');
    await textOf('#replay-status').toBe('Replayed 2 requests for 2 keys');
    // With a listener for unload, the page is loaded anew and not merely woken.
    await page.evaluate(() => addEventListener('unload', () => {}));
    await page.goto(`${site.url}style.css`);
    await page.goBack();
    await page.locator('#workload').scrollIntoViewIfNeeded();
    await textOf('#replay-status').toMatch(/200,000 requests/);
    const fields = ['#workload', '#log', '#column', '#filter'].map((id) => page.inputValue(id));
    expect(await Promise.all(fields)).toEqual(['skewed', '', '', '']);
    expect(await page.getByRole('switch').first().isChecked()).toBe(false);
  });

  it('shows progress on a large log, while the page goes on working', async () => {
    const half = gzipSync(Array.from({ length: 5e5 }, (_, n) => `${n % 30_000}\n`).join(''));
    await upload(Buffer.concat([half, half]));
    await textOf('#replay-status').toBe('Replaying 1,000,000 requests for 30,000 keys');
    await enter('PING');
    await lastOutput().toBe('PONG');
    const progress = Number(await page.getByRole('progressbar').getAttribute('value'));
    expect(progress).toBeGreaterThan(0);
    expect(progress).toBeLessThan(1);
    await page.getByLabel('Workload').selectOption('loop');
    await textOf('#replay-status').toBe('Replayed 200,000 requests for 20,000 keys');
  });
});

it('fails reads in each of the four stories until its defence is switched on', async () => {
  for (const name of ['Penetration', 'Breakdown', 'Avalanche', 'Cold start']) {
    const card = `article[aria-label="${name}"]`;
    await page.locator(card).scrollIntoViewIfNeeded();
    await textOf(`${card} .outcome`).toMatch(/^[1-9][\d,]* of/);
    await page.locator(card).getByRole('switch').press('Space');
    await textOf(`${card} .outcome`).toMatch(/^0 of/);
  }
});

it.each([
  { width: 1100, colorScheme: 'light' },
  { width: 320, colorScheme: 'dark' },
] as const)('fits a $colorScheme screen $width wide', async ({ width, colorScheme }) => {
  await page.setViewportSize({ width, height: 4000 });
  await page.emulateMedia({ colorScheme });
  for (const name of [/^SET otp/, /^ZINCRBY/, /^HELP/, /^board/]) {
    await page.getByRole('button', { name }).click();
  }
  for (const index of [0, 2]) await page.getByRole('switch').nth(index).check();
  await textOf('main').not.toMatch(/Simulating|Reading…|Replaying/);
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${width}.png`), fullPage: true });
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
});
