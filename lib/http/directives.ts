/** Header fields by their names, in lower case. */
export type Fields = Readonly<Record<string, string | undefined>>;

/** The directives of a `Cache-Control` field. One that has no argument maps to `''`. */
export type Directives = ReadonlyMap<string, string>;

const NONE: Directives = new Map();

/** An object with no prototype, since a server chooses the names that are looked up in it. */
export function fieldsOf(headers: Headers | undefined): Record<string, string> {
  const fields = Object.create(null) as Record<string, string>;
  headers?.forEach((value, name) => (fields[name] = value));
  return fields;
}

/** Of a directive that is repeated, the first counts. `Pragma` stands in for a missing field. */
export function directivesOf(fields: Fields): Directives {
  const text = fields['cache-control'] ?? fields.pragma?.match(/no-cache/i)?.[0];
  if (text === undefined) return NONE;
  const found = [...text.toLowerCase().matchAll(/([^\s,=]+)(?:=(?:"([^"]*)"|([^\s,]*)))?/g)];
  return new Map(found.reverse().map(([, name, quoted, bare]) => [name, quoted ?? bare ?? '']));
}

/** A directive's seconds as milliseconds. One that is not a number counts as 0. */
export function spanOf(directives: Directives, name: string): number | undefined {
  const argument = directives.get(name);
  return argument === undefined ? undefined : toMilliseconds(argument);
}

/** The milliseconds in a field or an argument that counts seconds. */
export function toMilliseconds(seconds = ''): number {
  return 1000 * Math.max(0, parseInt(seconds, 10) || 0);
}
