import { afterEach, expect, test, vi } from 'vitest';
import { readTinyModel } from '../testing/tiny-model.ts';
import { hasHardwareAdapter } from './gpu-adapter.ts';
import { selectBackend } from './select-backend.ts';

const stubAdapter = (adapter) =>
  vi.stubGlobal('navigator', { gpu: { requestAdapter: () => Promise.resolve(adapter) } });
afterEach(() => vi.unstubAllGlobals());

test.for([
  [{ info: { vendor: 'apple', architecture: 'metal-3' } }, true],
  [{ info: { vendor: 'google', isFallbackAdapter: true } }, false],
  [{ info: { vendor: 'google', architecture: 'swiftshader' } }, false],
  [{ info: { description: 'llvmpipe (LLVM 19.1.7, 256 bits)' } }, false],
  [{}, false],
  [null, false],
])('hasHardwareAdapter for %j is %s', async ([adapter, expected]) => {
  stubAdapter(adapter);
  expect(await hasHardwareAdapter()).toBe(expected);
});

test('the CPU is selected without WebGPU, and when the adapter gives no device', async () => {
  expect(await selectBackend(readTinyModel, 'dinov2-small')).toBe('wasm-int8');
  const requestDevice = vi.fn().mockRejectedValue(new Error('Out of memory'));
  stubAdapter({ info: { vendor: 'intel' }, requestDevice });
  expect(await selectBackend(readTinyModel, 'dinov2-small')).toBe('wasm-int8');
  expect(requestDevice).toHaveBeenCalledOnce();
});
