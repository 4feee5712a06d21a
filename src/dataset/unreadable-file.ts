/** The placeholder of a directory entry that cannot be opened, such as a broken link, so that it is listed as skipped. */
export class UnreadableFile extends File {
  constructor(name: string) {
    super([], name);
  }

  override arrayBuffer(): Promise<ArrayBuffer> {
    return Promise.reject(new Error(`${this.name} could not be opened.`));
  }
}
