// `scripts/bundle.js` writes this file beside the bundles.

/** The module, compressed with LZMA and in base64. */
export const compressed: string;
/** The bytes of the module. */
export const size: number;
