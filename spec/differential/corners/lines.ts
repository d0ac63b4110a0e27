import type { Argv } from '../../support/resp.js';

/** Commands written one to a line, or with `;` between them. `""` is the empty string. */
export const lines = (text: string): Argv[] =>
  text
    .trim()
    .split(/\s*[;\n]\s*/)
    .map((line) => line.split(' ').map((word) => (word === '""' ? '' : word)));
