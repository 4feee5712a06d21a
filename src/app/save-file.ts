/** The browser reads the blob after the click, and never says when it has finished. */
const URL_LIFETIME_MS = 60_000;

/** Hands a file to the browser's downloads. The browser replaces what a file name may not hold. */
export function saveFile(name: string, contents: Blob): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(contents);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), URL_LIFETIME_MS);
}
