import { readFileSync, writeFileSync } from 'node:fs';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import type { Exchange } from './exchange.js';

/** A command as the real server describes it. */
export interface RealCommand {
  name: string;
  group: string;
  arity: number;
  flags: string[];
  firstKey: number;
  lastKey: number;
  keyStep: number;
  categories: string[];
}

/** The recording called `commands` lists them, and every other is a family's transcript. */
type Recording<Name> = Name extends 'commands' ? RealCommand[] : Exchange[];

const fileOf = (name: string) => new URL(`transcripts/${name}.json.br`, import.meta.url);

export function writeRecording<Name extends string>(name: Name, recording: Recording<Name>): void {
  writeFileSync(fileOf(name), brotliCompressSync(JSON.stringify(recording)));
}

export function readRecording<Name extends string>(name: Name): Recording<Name> {
  return JSON.parse(brotliDecompressSync(readFileSync(fileOf(name))).toString());
}

/** The name of a family's transcript from `server`, or else from Redis 8.0. */
export function recordingOf(family: string, server?: string): string {
  return server ? `${family}-${server}` : family;
}
