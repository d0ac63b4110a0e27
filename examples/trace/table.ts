// Takes the keys from one column of a table. A list of keys is a table of one column.
import { most, OPENING } from './opening.js';
import { NO_SEPARATOR, type Row, rowsOf } from './rows.js';
import { excerpt, lineError, type Tally } from './tally.js';

/** Headers that mark the column of keys, among others. */
export const KEY_HEADER = /^(?:(?:cache|request)[_ -]?)?(?:key|url|uri|path)$/i;
/** What is taken for a header when it tops the chosen column. */
const USUAL_HEADER = /^(?:\w+[_ ])?(?:key|id|url|uri|path|name|request)s?$/i;

/** How to read a table. */
export interface Layout {
  separator: string;
  /** A number from 1, or a header. Without one, the table must make the choice plain. */
  column: number | string | undefined;
  mayHaveHeader: boolean;
}

/** The column of keys. */
interface Column {
  /** From 0. */
  position: number;
  header: Row | undefined;
}

/** Adds the table's keys to `tally`. Returns the column that they came from. */
export function readTable(lines: string[], layout: Layout, tally: Tally): Column {
  const { separator } = layout;
  const opening: Row[] = [];
  for (const row of rowsOf(lines, separator)) if (opening.push(row) === OPENING) break;
  const width = usualWidth(opening);
  // Words that follow the key may be free text, which has no usual width.
  const isRagged = separator === ' ' && !most(opening, ({ cells }) => cells.length === width);
  // In a row of another width, the column may hold something else, or only a part of the key.
  const fits = ({ cells }: Row): boolean =>
    isRagged || (cells.length >= width && !cells.slice(width).some(Boolean));
  const { position, header } = findColumn(lines, opening.filter(fits), layout);

  for (const row of rowsOf(lines, separator)) {
    const { index, cells } = row;
    if (header && index < header.index) tally.leaveOut(index, 'above the header');
    else if (cells.length === 0) tally.leaveOut(index, 'with a stray quotation mark');
    else if (!fits(row)) tally.leaveOut(index, 'with too few or too many columns');
    else if (!cells[position]) tally.leaveOut(index, `with nothing in column ${position + 1}`);
    else if (!header?.cells.every((name, at) => name === (cells[at] ?? ''))) {
      tally.add(index, cells[position]);
    } else if (index > header.index) tally.leaveOut(index, 'repeating the header');
  }
  return { position, header };
}

/** The commonest number of cells. A tie goes to the wider rows, since titles and cut lines are short. */
function usualWidth(rows: Row[]): number {
  const widths = rows.map(({ cells }) => cells.length).filter(Boolean);
  const times = (width: number): number => widths.filter((other) => other === width).length;
  return widths.sort((a, b) => times(b) - times(a) || b - a)[0] ?? 1;
}

function findColumn(lines: string[], rows: Row[], layout: Layout): Column {
  const { separator, column = separator === NO_SEPARATOR ? 1 : undefined, mayHaveHeader } = layout;
  // A spreadsheet pads its title to the table's width with empty cells.
  const top = rows.find(({ cells }) => cells.slice(1).some(Boolean)) ?? rows.at(0);
  if (typeof column === 'number') {
    const isHeader = mayHaveHeader && USUAL_HEADER.test(top?.cells[column - 1] ?? '');
    return { position: column - 1, header: isHeader ? top : undefined };
  }
  // With no row to go by, no line will give a key, and the tally will say why.
  if (!top) return { position: 0, header: undefined };

  const isWanted = (cell: string): boolean =>
    column === undefined
      ? mayHaveHeader && KEY_HEADER.test(cell)
      : cell.toLowerCase() === column.toLowerCase();
  const header = (column !== undefined && rows.find(({ cells }) => cells.some(isWanted))) || top;
  const matches = header.cells.filter(isWanted).length;
  if (matches === 1) return { position: header.cells.findIndex(isWanted), header };

  const problem =
    column === undefined
      ? 'has several columns'
      : `has ${matches === 0 ? 'no' : 'more than one'} column named ${excerpt(column)}`;
  const fix = 'Set "column" to the header or number of the one with the key';
  throw lineError(lines, header.index, `${problem}. ${fix}, or to 0 for the whole line`);
}
