/** The nth key of each kind. */
export const keyKinds = {
  short: (n: number) => `user:${n}`,
  integer: (n: number) => n,
  uuid: (n: number) =>
    `${hex(n, 1)}-${hex(n, 2).slice(4)}-4d3e-8f9a-${hex(n, 3)}${hex(n, 4).slice(4)}`,
  url: (n: number) => `https://example.com/api/v2/catalogue/products/${n}/reviews?page=${n % 7}`,
  nonAscii: (n: number) => `用户:资料:${n}`,
  object: (n: number) => ({ n }),
};

/** The key as if it had been read from a socket: V8 keeps a concatenation as a tree of its parts. */
export function flat<Key>(key: Key): Key {
  return typeof key === 'string' ? (Buffer.from(key).toString() as Key) : key;
}

function hex(n: number, salt: number): string {
  return (Math.imul(n + salt, 0x9e3779b1) >>> 0).toString(16).padStart(8, '0');
}
