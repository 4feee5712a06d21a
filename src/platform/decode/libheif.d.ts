// The package's types leave out its JavaScript wrapper.
declare module 'libheif-js/libheif-wasm/libheif-bundle.mjs' {
  interface HeifImage {
    readonly handle: object;
    is_primary(): boolean;
    get_width(): number;
    get_height(): number;
    free(): void;
  }
  interface DecodedImage {
    /** Set on failure, when the other properties are absent. */
    readonly code?: object;
    readonly image: object;
    readonly channels: { data: Uint8Array; stride: number }[];
  }
  export default function start(): Promise<{
    HeifDecoder: new () => { decode(bytes: Uint8Array): HeifImage[] };
    heif_js_decode_image2(handle: object, colourSpace: object, chroma: object): Promise<DecodedImage | undefined>;
    heif_image_release(image: object): void;
    heif_colorspace: { heif_colorspace_RGB: object };
    heif_chroma: { heif_chroma_interleaved_RGBA: object };
    heif_error_code: { heif_error_Memory_allocation_error: object };
  }>;
}
