// What the page and its server, which runs in a worker, say to each other.

export type ToServer =
  | { kind: 'commands'; text: string }
  | { kind: 'stop' }
  | { kind: 'filter'; pattern: string }
  /** Opens the key whose row has this name, or closes it if it is open. */
  | { kind: 'choose'; name: string };

export type FromServer = Output | Prompt | KeyListing | { kind: 'storage'; text: string };

export type Style = 'command' | 'reply' | 'error' | 'note';

export type Output = { kind: 'output'; style: Style; text: string } | { kind: 'clear' };

/** Where the next command would run. */
export interface Prompt {
  kind: 'prompt';
  database: number;
  inTransaction: boolean;
  /** Whether the console is blocked, subscribed or monitoring. */
  isWaiting: boolean;
  /** The lines that will run when the blocked command ends. */
  pending: string[];
}

/** The keys of the console's database. */
export interface KeyListing {
  kind: 'keys';
  database: number;
  total: number;
  rows: KeyRow[];
}

export interface KeyRow {
  /** Quoted if it has to be, so that it can be typed back. */
  name: string;
  type: string;
  /** Milliseconds, or -1 for none. */
  ttl: number;
  bytes: number;
  /** Only the open key has it. */
  value: string | undefined;
}
