// Reads a safetensors file (https://huggingface.co/docs/safetensors) from a stream, one tensor at a time.
export interface NamedTensor {
  readonly name: string;
  readonly shape: readonly number[];
  readonly values: Float32Array<ArrayBuffer>;
}

type Header = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>;

const MAX_HEADER_BYTES = 1e6;

/** Reads `chunks` to their end, so that a source which verifies a hash can throw. */
export async function* readTensors(
  chunks: AsyncIterable<Uint8Array>,
  file: { name: string; bytes: number },
): AsyncGenerator<NamedTensor> {
  const iterator = chunks[Symbol.asyncIterator]();
  let pending: Uint8Array = new Uint8Array();

  async function readBytes(byteCount: number): Promise<ArrayBuffer> {
    const bytes = new Uint8Array(byteCount);
    for (let offset = 0; offset < byteCount;) {
      if (pending.length === 0) {
        const next = await iterator.next();
        if (next.done) throw new Error(`${file.name} is truncated: expected ${file.bytes} bytes.`);
        pending = next.value;
      }
      const slice = pending.subarray(0, byteCount - offset);
      bytes.set(slice, offset);
      offset += slice.length;
      pending = pending.subarray(slice.length);
    }
    return bytes.buffer;
  }

  /** The source's own error, such as a hash mismatch, names the cause better than a parser can. */
  async function drainSource(): Promise<void> {
    while (!(await iterator.next()).done);
  }

  async function rejectFile(reason: string): Promise<never> {
    await drainSource();
    throw new Error(`${file.name} is not a valid safetensors file: ${reason}.`);
  }

  try {
    const headerBytes = Number(new DataView(await readBytes(8)).getBigUint64(0, true));
    if (headerBytes > MAX_HEADER_BYTES) await rejectFile(`its header has ${headerBytes} bytes`);
    const entries = parseHeader(await readBytes(headerBytes)) ?? (await rejectFile('its header is malformed'));
    let offset = 0;
    for (const { name, dtype, shape, start, end, valueCount } of entries) {
      if (dtype !== 'F32') await rejectFile(`tensor ${name} has type ${dtype}, expected F32`);
      if (start !== offset || end - start !== valueCount * 4 || end > file.bytes) {
        await rejectFile(`tensor ${name} has the invalid byte range ${start} to ${end}`);
      }
      yield { name, shape, values: new Float32Array(await readBytes(end - start)) };
      offset = end;
    }
    await drainSource();
  } finally {
    await iterator.return?.();
  }
}

/** Returns the tensors in the order of their data, or undefined if `bytes` are no header. */
function parseHeader(bytes: ArrayBuffer) {
  try {
    return Object.entries(JSON.parse(new TextDecoder().decode(bytes)) as Header)
      .filter(([name]) => name !== '__metadata__')
      .map(
        ([
          name,
          {
            dtype,
            shape,
            data_offsets: [start, end],
          },
        ]) => {
          return { name, dtype, shape, start, end, valueCount: shape.reduce((product, size) => product * size, 1) };
        },
      )
      .sort((a, b) => a.start - b.start);
  } catch {
    return undefined;
  }
}
