/** The key of the method that gives what `console.log` prints of an object. */
export const SUMMARY: unique symbol = /* @__PURE__ */ Symbol();

const INSPECT: unique symbol = /* @__PURE__ */ Symbol.for('nodejs.util.inspect.custom');

/** The base of the public classes, whose state is private and so invisible to a console. */
export abstract class Inspectable {
  /**
   * @internal The class's name. Vue's `reactive` leaves an object with a tag of its own unproxied, as it must
   * be for its private fields to work.
   */
  get [Symbol.toStringTag](): string {
    return this.constructor.name;
  }

  /** @internal A few facts that are quick to get, change nothing, and show none of the user's data. */
  abstract [SUMMARY](): object;

  /** @internal Node, Bun and Deno call this. */
  [INSPECT](
    _depth: number,
    options: object,
    inspect: (value: object, options: object) => string,
  ): string {
    return `${this.constructor.name} ${inspect(this[SUMMARY](), options)}`;
  }
}
