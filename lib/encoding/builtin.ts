/** The part of a `Buffer` that is used here. */
export interface Latin1Buffer {
  write(text: string, encoding: 'latin1'): number;
  toString(encoding: 'latin1', start: number, end: number): string;
}

interface Builtins {
  buffer: { Buffer: { allocUnsafeSlow(size: number): Latin1Buffer } };
  util: {
    inspect(value: unknown, options: object): string;
    types: Record<'isPromise' | 'isProxy', (value: unknown) => boolean>;
  };
  v8: {
    getHeapStatistics(): { heap_size_limit: number; used_heap_size: number };
    getHeapSpaceStatistics(): { space_name: string; space_size: number; space_used_size: number }[];
  };
}

/** One of Node's modules, where the runtime has them. No bundler sees an import. */
export function builtin<Name extends keyof Builtins>(name: Name): Builtins[Name] | undefined {
  try {
    return globalThis.process?.getBuiltinModule?.(name) as Builtins[Name] | undefined;
  } catch {
    // An edge runtime may have a `process` whose functions only throw.
    return undefined;
  }
}
