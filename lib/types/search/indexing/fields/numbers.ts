// The two kinds of field that are kept in order. A place is indexed as its geohash.

import { parseDouble } from '../../../../encoding/float.js';
import { type Coordinates, encodePlace, isOnMap } from '../../../geo/geohash.js';
import type { Document } from '../document.js';
import { ENTRY_BYTES, OrderedList } from '../ordered-list.js';
import type { FtNumberField } from '../schema.js';
import { Field } from './field.js';

abstract class OrderedField extends Field<FtNumberField, number> {
  readonly order = new OrderedList<number, Document>(idOf);

  get bytes(): number {
    return this.order.size * ENTRY_BYTES;
  }

  add(document: Document, value: number): void {
    this.order.insert(value, document);
  }

  override remove(document: Document, value: number): void {
    this.order.remove(value, document);
  }
}

export class NumericField extends OrderedField {
  fromText(text: string): number | undefined {
    return parseDouble(text);
  }

  override fromJson(value: unknown): number | undefined {
    return typeof value === 'number' ? value : undefined;
  }
}

export class GeoField extends OrderedField {
  fromText(text: string): number | undefined {
    const place = parsePlace(text);
    return place && encodePlace(place);
  }
}

/** A place on the map, written as `longitude,latitude`. */
export function parsePlace(text: string): Coordinates | undefined {
  const numbers = text
    .trim()
    .split(/[, ] */, 3)
    .map(parseDouble);
  const [longitude = NaN, latitude = NaN] = numbers;
  const place = { longitude, latitude };
  return numbers.length === 2 && isOnMap(place) ? place : undefined;
}

function idOf({ id }: Document): number {
  return id;
}
