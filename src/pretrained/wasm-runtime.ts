// The transformer's operations on the CPU, with quantised linear layers.
import pMap from 'p-map';
import { roundUp } from '../math/arrays.ts';
import { createKernelHeap, DEPTH_MULTIPLE, type KernelBuild, type KernelHeap } from './kernel-heap.ts';
import { NORM_EPSILON, type Operations, type Runtime } from './transformer.ts';
import type { TensorInfo, Weights } from './weights.ts';

interface HeapTensor {
  readonly address: number;
  readonly rows: number;
  readonly cols: number;
  /** Cached for the layers that share an input. */
  quantised?: { readonly tiles: number; readonly steps: number };
}

type Parameter = TensorInfo & { readonly address: number };

/** Attention and the patch projection write whole tiles of this many rows. */
const TILE_ROWS = 4;
const READ_CONCURRENCY = 8;

function createOperations(heap: KernelHeap, parameters: Readonly<Record<string, Parameter>>): Operations<HeapTensor> {
  const { kernels } = heap;
  const allocateTensor = (rows: number, cols: number): HeapTensor => ({
    address: heap.allocate(roundUp(rows, TILE_ROWS) * cols * 4),
    rows,
    cols,
  });

  function quantiseTensor({ address, rows, cols }: HeapTensor, depth: number) {
    const paddedRows = kernels.getTiledRowCount(rows);
    const [tiles, steps] = [heap.allocate(paddedRows * depth), heap.allocate(paddedRows * 4)];
    kernels.quantiseRows(address, rows, cols, depth, heap.allocate(2 * depth * 4), tiles, steps);
    return { tiles, steps };
  }

  return {
    hasTensor: (name) => name in parameters,
    upload: ({ rows, cols, data }) => ({ address: heap.put(data), rows, cols }),
    linear(x, layer) {
      const [weight, bias] = [parameters[`${layer}.weight`], parameters[`${layer}.bias`]];
      if (weight.kind === 'float-linear') {
        const out = allocateTensor(x.rows, weight.rows);
        const scratch = heap.allocate(kernels.getProjectionScratchBytes(x.cols, out.cols));
        kernels.projectPatches(x.address, x.rows, x.cols, weight.address, bias.address, out.cols, scratch, out.address);
        return out;
      }
      const depth = roundUp(x.cols, DEPTH_MULTIPLE);
      const { tiles, steps } = (x.quantised ??= quantiseTensor(x, depth));
      const { address, cols } = allocateTensor(1 + x.rows, weight.rows);
      kernels.multiplyPacked(tiles, steps, x.rows, depth, weight.address, bias.address, cols, address);
      return { address: address + cols * 4, rows: x.rows, cols };
    },
    normalise({ address, rows, cols }, layer) {
      const [gain, bias] = [parameters[`${layer}.weight`], parameters[`${layer}.bias`]];
      const out = allocateTensor(rows, cols);
      kernels.normaliseRows(address, rows, cols, gain.address, bias.address, NORM_EPSILON, out.address);
      return out;
    },
    gelu({ address, rows, cols }) {
      kernels.applyGelu(address, rows * cols);
      return { address, rows, cols };
    },
    scale({ address, rows, cols }, name) {
      kernels.scaleColumns(address, rows, cols, parameters[name].address);
      return { address, rows, cols };
    },
    add({ address, rows, cols }, addend) {
      kernels.addFloats(address, addend.address, rows * cols);
      return { address, rows, cols };
    },
    attend({ address, rows, cols }, keys, values) {
      const out = allocateTensor(rows, cols);
      const scratch = heap.allocate(kernels.getAttentionScratchBytes(keys.rows));
      kernels.computeAttention(address, rows, keys.address, values.address, keys.rows, cols, scratch, out.address);
      return out;
    },
    update: ({ address, rows, cols }, compute) =>
      heap.withScope(() => {
        const result = compute({ address, rows, cols });
        if (result.address !== address)
          heap.viewFloats(address, rows * cols).set(heap.viewFloats(result.address, rows * cols));
        return { address, rows, cols };
      }),
  };
}

async function loadParameters(heap: KernelHeap, weights: Weights): Promise<Record<string, Parameter>> {
  const parameters: Record<string, Parameter> = {};
  async function loadParameter([name, { kind, rows, cols }]: [string, TensorInfo]) {
    if (kind === 'table' || kind === 'tokens') return;
    const values = kind === 'linear' ? await weights.readQuantised(name) : (await weights.readFloats(name)).data;
    parameters[name] = { address: heap.put(values), kind, rows, cols };
  }
  await pMap(weights.tensors, loadParameter, { concurrency: READ_CONCURRENCY });
  return parameters;
}

/** Runs one sequence at a time, whose activations then fit the CPU's cache. */
export async function loadWasmRuntime(weights: Weights, build?: KernelBuild): Promise<Runtime> {
  let loadedHeap: KernelHeap | undefined = await createKernelHeap(build);
  const parameters = await loadParameters(loadedHeap, weights);
  return {
    batchSize: 1,
    run: (compute) =>
      new Promise((resolve) => {
        const heap = loadedHeap;
        if (!heap) throw new Error('The encoder was disposed.');
        const downloadTensor = ({ address, rows, cols }: HeapTensor) => ({
          rows,
          cols,
          data: heap.viewFloats(address, rows * cols).slice(),
        });
        resolve(heap.withScope(() => compute(createOperations(heap, parameters)).map(downloadTensor)));
      }),
    dispose: () => (loadedHeap = undefined),
  };
}
