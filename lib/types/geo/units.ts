import { fail } from '../../engine/errors.js';

/** Metres, kilometres, feet or miles. */
export type GeoUnit = 'm' | 'km' | 'ft' | 'mi';

const METRES = { m: 1, km: 1000, ft: 0.3048, mi: 1609.34 };

/** The metres in a unit. */
export function metresIn(unit: string): number {
  if (typeof unit === 'string' && Object.hasOwn(METRES, unit)) return METRES[unit as GeoUnit];
  return fail('ERR unsupported unit provided. please use M, KM, FT, MI');
}
