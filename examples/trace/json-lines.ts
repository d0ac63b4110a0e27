// A log with a JSON object on each line, as structured loggers write.
import { KEY_HEADER } from './table.js';
import { excerpt, lineError, type Tally } from './tally.js';

/** Whether `line` is a JSON object. */
export function isJsonLine(line: string): boolean {
  return fieldsOf(line) !== undefined;
}

/** Takes each line's key from one field, and returns the name of that. */
export function readJsonLines(lines: string[], column: string | undefined, tally: Tally): string {
  const name = findField(lines, column);
  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    const fields = fieldsOf(line);
    const key = fields?.get(name);
    if (key) tally.add(index, key);
    else if (fields) tally.leaveOut(index, `with no ${excerpt(name)}`);
    else tally.leaveOut(index, 'cut short or in another format');
  }
  return name;
}

/** The first line that has a suitable field decides, since a server logs other things too. */
function findField(lines: string[], column: string | undefined): string {
  const isWanted = (name: string): boolean =>
    column === undefined
      ? KEY_HEADER.test(name.slice(name.lastIndexOf('.') + 1))
      : name.toLowerCase() === column.toLowerCase();
  const fix = 'Set "column" to the name of the one with the key, such as req.url';
  for (const [index, line] of lines.entries()) {
    const names = [...(fieldsOf(line)?.keys() ?? [])].filter(isWanted);
    if (names.length > 1) throw lineError(lines, index, `has ${names.join(' and ')}. ${fix}`);
    if (names.length === 1) return names[0];
  }
  const wanted = column === undefined ? 'key, url or path' : excerpt(column);
  throw new Error(`No line has a field named ${wanted}. ${fix}`);
}

/** An object's texts and numbers, under names such as `req.url`. */
function fieldsOf(line: string): Map<string, string> | undefined {
  if (!line.trimStart().startsWith('{')) return undefined;
  let members: [string, unknown][];
  try {
    // Numbers are kept as they were written, since two long ids could round to one.
    const quoted = line.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g, (token) =>
      token[0] === '"' ? token : `"${token}"`,
    );
    members = Object.entries(JSON.parse(quoted));
  } catch {
    return undefined;
  }
  const fields = new Map<string, string>();
  for (const [name, value] of members) {
    if (typeof value === 'string') fields.set(name, value);
    else if (typeof value === 'object' && value !== null)
      for (const [inner, item] of Object.entries(value)) members.push([`${name}.${inner}`, item]);
  }
  return fields;
}
