import type { Document, Indexed } from '../document.js';
import type { FieldDefinition, FtField } from '../schema.js';

/** The index of one field. */
export abstract class Field<Options extends FtField = FtField, Value extends Indexed = Indexed> {
  constructor(
    readonly definition: FieldDefinition<Options>,
    /** Where a document keeps its values of this field. */
    readonly position: number,
  ) {}

  /** The heap that it holds, beyond what documents do. */
  abstract get bytes(): number;

  /** A hash's text as a value, or `undefined` if it is not one. */
  abstract fromText(text: string): Value | undefined;

  /** A JSON value likewise. */
  fromJson(value: unknown): Value | undefined {
    return typeof value === 'string' ? this.fromText(value) : undefined;
  }

  /** Indexes one value of the newest document. */
  abstract add(document: Document, value: Value): void;

  /** Undoes `add`, as far as the document's terms do not. */
  remove?(document: Document, value: Value): void;
}
