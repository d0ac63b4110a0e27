import { bytes, count } from '../../format.js';
import { element, find, setText } from '../dom.js';
import type { KeyListing, KeyRow } from './messages.js';

/** Plainer names for the types of Redis's modules. */
const TYPE_NAMES: Record<string, string> = { 'ReJSON-RL': 'json', 'MBbloom--': 'bloom' };

/** The table of keys. A row lasts as long as its key, so a refresh does not take the focus away. */
export class KeyBrowser {
  readonly #body = find('#keys tbody');
  readonly #choose: (name: string) => void;
  /** Goes under the open key's row, where the user is already looking. */
  readonly #valueRow = element('tr', 'value', element('td', '', element('pre', '')));
  /** The key that has just been chosen, until its value comes. */
  #awaited: string | undefined;
  #rows = new Map<string, HTMLTableRowElement>();

  constructor(choose: (name: string) => void) {
    this.#choose = choose;
    this.#valueRow.cells[0].colSpan = find<HTMLTableRowElement>('#keys thead tr').cells.length;
  }

  show({ database, total, rows }: KeyListing): void {
    const shown = rows.length < total ? `${rows.length} of ` : '';
    const noun = total === 1 ? 'key' : 'keys';
    setText(find('#key-count'), `${shown}${count(total)} ${noun} in database ${database}`);

    const previous = this.#rows;
    this.#rows = new Map();
    for (const key of rows) {
      const id = `${key.type} ${key.name}`;
      const row = previous.get(id) ?? this.#createRow(key);
      setText(row.cells[2], showTtl(key.ttl));
      setText(row.cells[3], bytes(key.bytes));
      find('button', row).ariaExpanded = String(key.value !== undefined);
      this.#rows.set(id, row);
      if (key.value === undefined) continue;
      setText(find('pre', this.#valueRow), key.value);
      this.#rows.set('value', this.#valueRow);
    }
    for (const [id, row] of previous) if (!this.#rows.has(id)) row.remove();
    let next = this.#body.firstChild;
    for (const row of this.#rows.values()) {
      if (row === next) next = row.nextSibling;
      else this.#body.insertBefore(row, next);
    }

    if (rows.some(({ name, value }) => name === this.#awaited && value !== undefined)) {
      this.#awaited = undefined;
      this.#valueRow.scrollIntoView({ block: 'nearest' });
    }
  }

  #createRow({ name, type }: KeyRow): HTMLTableRowElement {
    const button = element('button', 'key', name.length > 200 ? `${name.slice(0, 200)}…` : name);
    const label = TYPE_NAMES[type] ?? type;
    const cells = [button, element('span', `type ${label}`, label), '', ''];
    const row = element('tr', '', ...cells.map((content) => element('td', '', content)));
    // The whole row takes a tap. The button is there for the keyboard.
    row.onclick = () => this.#choose((this.#awaited = name));
    return row;
  }
}

function showTtl(milliseconds: number): string {
  if (milliseconds < 0) return 'none';
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds < 3600) return `${seconds} s`;
  return seconds < 172_800 ? `${count(seconds / 3600)} h` : `${count(seconds / 86_400)} d`;
}
