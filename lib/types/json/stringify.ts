import { isInteger, type JsonNode, type JsonNumber, JsonObject, toDouble } from './node.js';

/** The white space of JSON text. */
export interface Layout {
  /** What goes before a line, once for each level. */
  readonly indent: string;
  readonly newline: string;
  /** What follows a colon. */
  readonly space: string;
}

// oxlint-disable-next-line no-control-regex -- JSON escapes them.
const NEEDS_ESCAPES = /["\\\0-\x1f]/;

/** `node` as Redis writes it. */
export function stringify(node: JsonNode, layout?: Layout): string {
  return write(node, layout, layout?.newline ?? '');
}

/** A number as Redis writes it. A float always has a point or an exponent. */
export function formatNumber(node: JsonNumber): string {
  if (typeof node !== 'object' && isInteger(node)) return String(node);
  const value = toDouble(node);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const magnitude = Math.abs(value);
  if (magnitude < 1e-5 || magnitude >= 1e16) return value.toExponential().replace('+', '');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** `margin` starts a line at the level of `node`. */
function write(node: JsonNode, layout: Layout | undefined, margin: string): string {
  if (typeof node === 'string') return quote(node);
  if (node === null || typeof node === 'boolean') return String(node);
  const inner = layout ? margin + layout.indent : '';
  let text = '';
  if (Array.isArray(node)) {
    for (let i = 0; i < node.length; i++) {
      text += (i > 0 ? ',' : '') + inner + write(node[i], layout, inner);
    }
    return text ? `[${text}${margin}]` : '[]';
  }
  if (!(node instanceof JsonObject)) return formatNumber(node);
  const colon = layout ? `:${layout.space}` : ':';
  const { names, values } = node;
  for (let i = 0; i < names.length; i++) {
    text += (i > 0 ? ',' : '') + inner + quote(names[i]) + colon + write(values[i], layout, inner);
  }
  return text ? `{${text}${margin}}` : '{}';
}

function quote(text: string): string {
  return NEEDS_ESCAPES.test(text) ? JSON.stringify(text) : `"${text}"`;
}
