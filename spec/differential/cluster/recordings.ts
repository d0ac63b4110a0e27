import { readFileSync, writeFileSync } from 'node:fs';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import type { Recording } from './script.js';

const file = new URL('transcript.json.br', import.meta.url);

export function writeRecordings(recordings: readonly Recording[]): void {
  writeFileSync(file, brotliCompressSync(JSON.stringify(recordings)));
}

export function readRecordings(): Recording[] {
  return JSON.parse(brotliDecompressSync(readFileSync(file)).toString());
}
