import { formatGeneral } from '../../encoding/printf.js';

/** A number as Search prints it. */
export function formatNumber(value: number): string {
  if (Number.isInteger(value) && Math.abs(value) < 2 ** 63) return String(BigInt(value));
  if (Number.isFinite(value)) return formatGeneral(value, 12);
  return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
}

/** `text` without the backslashes that escape its characters. */
export function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, '$1');
}
