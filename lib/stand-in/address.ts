/** Where a client connects. */
export interface Address {
  /** As the application wrote it: no name is looked up. */
  readonly host: string;
  readonly port: number;
  /** The path of a Unix socket. With one, `host` is empty and `port` is 0. */
  readonly path?: string;
}

/** `host:port`, or the path. */
export function formatAddress({ host, port, path }: Address): string {
  return path ?? `${host}:${port}`;
}
