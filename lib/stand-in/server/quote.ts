import { toByteString } from '../../encoding/bytes.js';

const ESCAPES: Record<string, string> = {
  '\\': '\\\\',
  '"': '\\"',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\b': '\\b',
  '\x07': '\\a',
};

/** `text` in double quotes, as redis-cli shows it. What `unprintable` finds is shown as bytes. */
export function quote(text: string, unprintable = /[^ !#-[\]-~]/gu): string {
  const escape = (character: string): string =>
    ESCAPES[character] ??
    toByteString(character).replace(/./gs, (byte) => {
      return `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;
    });
  return `"${text.replace(unprintable, escape)}"`;
}
