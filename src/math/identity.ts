const objectIds = new WeakMap<object, number>();
let nextId = 0;

/** Returns an id that is unique to this object within the thread, for use in cache keys. */
export function getObjectId(value: object): number {
  const id = objectIds.get(value) ?? nextId++;
  objectIds.set(value, id);
  return id;
}
