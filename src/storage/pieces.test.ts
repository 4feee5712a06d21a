import { expect, test } from 'vitest';
import { estimateByteSize } from '../math/byte-size.ts';
import { copyPiece, fromPieces, PIECE_ENTRIES, PIECE_FLOATS, toPieces } from './pieces.ts';

test('long scores are cloned in small pieces, and the original is not changed', () => {
  const data = new Float32Array(2 * PIECE_FLOATS + 5).map((_, index) => index);
  const run = { splits: Array(PIECE_ENTRIES + 1).fill('train'), result: { scores: { rows: 1, data } } };
  const pieces = toPieces(run).map((piece) => structuredClone(copyPiece(piece)));
  expect(Math.max(...pieces.map((piece) => estimateByteSize(piece)))).toBeLessThan(4.1 * PIECE_FLOATS);
  const { splits, result } = fromPieces(pieces);
  expect(splits).toEqual(run.splits);
  expect(Buffer.from(result.scores.data.buffer).equals(Buffer.from(data.buffer))).toBe(true);
  expect(run.result.scores.data).toBe(data);
});
