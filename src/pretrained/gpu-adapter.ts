/** Some software adapters do not report themselves as a fallback. They are far slower than the CPU backend. */
const SOFTWARE_ADAPTER = /swiftshader|llvmpipe|lavapipe|software|basic render|\bwarp\b/i;

export async function requestAdapter(): Promise<GPUAdapter | undefined> {
  if (typeof navigator === 'undefined' || !('gpu' in navigator)) return undefined;
  return (await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' }).catch(() => null)) ?? undefined;
}

export async function hasHardwareAdapter(): Promise<boolean> {
  // Early implementations have no `info`.
  const info: GPUAdapterInfo | undefined = (await requestAdapter())?.info;
  if (!info || info.isFallbackAdapter) return false;
  return !SOFTWARE_ADAPTER.test([info.vendor, info.architecture, info.device, info.description].join(' '));
}
