/** What a memoized method keeps for one object, for no longer than that object lives. */
export interface Receiver {
  /** Stands for the object among a call's arguments. */
  readonly token: object;
  /** Results that might lead back to the object, each for as long as the cache has its outcome. */
  results: WeakMap<object, { returned: unknown }> | undefined;
}

/** The objects that a memoized method has been called on. It keeps none of them alive. */
export class Receivers {
  readonly #known = new WeakMap<object, Receiver>();

  /** Gives `undefined` for an object that is not known, and for any primitive. */
  find(object: unknown): Receiver | undefined {
    return this.#known.get(object as object);
  }

  /** Gives `undefined` for a primitive, which can stand for itself. */
  add(object: unknown): Receiver | undefined {
    if (Object(object) !== object) return undefined;
    let receiver = this.find(object);
    if (!receiver)
      this.#known.set(object as object, (receiver = { token: {}, results: undefined }));
    return receiver;
  }
}
