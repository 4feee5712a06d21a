/** `randomUUID` is missing where the page is served over plain HTTP. */
export function createRandomId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join('');
}
