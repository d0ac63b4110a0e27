const OWN_PROPERTY = { enumerable: true, writable: true, configurable: true };

/** Sets a property whose name is the user's text, and so may be `__proto__`. */
export function setOwn<Value>(record: Record<string, Value>, name: string, value: Value): void {
  // Assignment alone would take this name for the object's prototype.
  if (name === '__proto__') Object.defineProperty(record, name, OWN_PROPERTY);
  record[name] = value;
}
