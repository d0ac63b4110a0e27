// What redis-cli is to Redis: it splits lines into commands, and keeps the session that they run in.
import Denque from 'denque';
import type { Link, StandIn } from 'keyloft/stand-in';
import { toByteString } from '../../../lib/encoding/bytes.js';
import { splitInline } from '../../../lib/protocol/resp/inline.js';
import { ReplyWriter } from '../../../lib/protocol/resp/writer.js';
import { help } from './help.js';
import type { Output, Prompt, Style } from './messages.js';
import { showReplies } from './replies.js';
import { NEW_SESSION, readSession } from './session.js';

const BAD_QUOTES = `(error) Not sent: the quotes are unbalanced. Quote the whole value, as in "O'Brien".`;
const MONITORED = /^[\d.]+ \[\d+ (\S+)\] /;
const UNSUBSCRIBE = [['UNSUBSCRIBE'], ['PUNSUBSCRIBE'], ['SUNSUBSCRIBE']];

/** The console's client. It must be the stand-in's only connection. */
export class Client {
  readonly #redis: StandIn;
  readonly #emit: (output: Output) => void;
  readonly #onChange: () => void;
  /** What the user has entered and is not yet sent. */
  readonly #lines = new Denque<string>();
  /** The client's own commands. They go first, and only their errors are shown. */
  #chores: string[][] = [];
  #isDoingChore = false;
  #link: Link | undefined;
  /** As last seen, so it outlasts the connection. */
  #session = NEW_SESSION;

  /** `onChange` is called when commands have run, which for a blocked one is long after `enter`. */
  constructor(redis: StandIn, emit: (output: Output) => void, onChange: () => void) {
    this.#redis = redis;
    this.#emit = emit;
    this.#onChange = onChange;
  }

  get prompt(): Prompt {
    const { database, inTransaction, isBlocked, isSubscribed, isMonitoring } = this.#session;
    // A transaction would queue the commands that stop the listening.
    const isWaiting = isBlocked || (!inTransaction && (isSubscribed || isMonitoring));
    return { kind: 'prompt', database, inTransaction, isWaiting, pending: this.#lines.toArray() };
  }

  /** Runs each line of `text` as a command, once those before it have ended. */
  enter(text: string): void {
    for (const line of text.split(/[\r\n]/)) if (line.trim()) this.#lines.push(line.trim());
    this.advance();
  }

  /** Ends a blocked command, a pause, a subscription or MONITOR, and keeps the rest of the session. */
  stop(): void {
    if (!this.prompt.isWaiting) return;
    const { id, isBlocked, isMonitoring } = this.#session;
    this.#print('note', 'Stopped waiting.');
    if (isBlocked) {
      // What cannot be unblocked is held by CLIENT PAUSE.
      if (!this.#redis.call('CLIENT', 'UNBLOCK', id)) this.#redis.call('CLIENT', 'UNPAUSE');
    } else if (isMonitoring) this.#link?.close();
    else this.#chores.push(...UNSUBSCRIBE);
    this.advance();
  }

  /** Runs whatever need wait no longer. */
  advance(): void {
    let hasRun = false;
    for (;;) {
      const wasBlocked = this.#session.isBlocked;
      if (this.#link) this.#session = readSession(this.#redis);
      if (this.#session.isBlocked) break;
      hasRun ||= wasBlocked;
      const chore = this.#chores.shift();
      this.#isDoingChore = chore !== undefined;
      if (chore) this.#send(chore);
      else if (this.#lines.isEmpty()) break;
      else if (this.#link) this.#run(this.#lines.shift()!);
      else this.#connect();
      hasRun = true;
    }
    if (hasRun) this.#onChange();
  }

  #run(line: string): void {
    this.#print('command', line);
    // The server would answer bad quotes by hanging up, so they must not reach it.
    const words = splitInline(toByteString(line));
    if (!words) return this.#print('error', BAD_QUOTES);
    const name = words[0].toUpperCase();
    if (name === 'CLEAR') this.#emit({ kind: 'clear' });
    else if (name === 'HELP' || name === '?')
      this.#print('note', help(this.#redis, words.slice(1)));
    else this.#send(words);
  }

  #send(words: string[]): void {
    const request = new ReplyWriter();
    request.write(words, 2);
    this.#link!.write(request.take());
  }

  #connect(): void {
    const { database, protocol, name } = this.#session;
    const [, password] = this.#redis.call('CONFIG', 'GET', 'requirepass') as string[];
    this.#link = this.#redis.connect({
      onData: (bytes) => this.#receive(bytes),
      onClose: () => this.#hangUp(),
    });
    this.#chores = [
      ['HELLO', protocol, 'AUTH', 'default', password, 'SETNAME', name],
      ['SELECT', String(database)],
    ];
  }

  #receive(bytes: Uint8Array): void {
    for (const { text, isError } of showReplies(bytes)) {
      if (this.#isFromThePage(text)) continue;
      if (isError || !this.#isDoingChore) this.#print(isError ? 'error' : 'reply', text);
    }
    // The server is in the middle of its turn, and would not answer at once.
    if (this.#session.isBlocked) queueMicrotask(() => this.advance());
  }

  /** Whether MONITOR is showing what the page itself sent, as the key browser does. */
  #isFromThePage(text: string): boolean {
    const source = MONITORED.exec(text)?.[1];
    const { isMonitoring, address } = this.#session;
    return isMonitoring && source !== undefined && source !== 'lua' && source !== address;
  }

  #hangUp(): void {
    const { database, protocol, name, inTransaction, isWatching } = this.#session;
    this.#link = undefined;
    this.#chores = [];
    this.#session = { ...NEW_SESSION, database, protocol, name };
    this.#print('note', `Disconnected. The next command reconnects to database ${database}.`);
    if (!inTransaction && !isWatching) return;
    // The lines that follow were meant to run under its protection.
    const dropped = this.#lines.toArray().map((line) => `\nNot run: ${line}`);
    this.#lines.clear();
    this.#print(
      'error',
      `The open ${inTransaction ? 'MULTI' : 'WATCH'} is lost.${dropped.join('')}`,
    );
  }

  #print(style: Style, text: string): void {
    this.#emit({ kind: 'output', style, text });
  }
}
