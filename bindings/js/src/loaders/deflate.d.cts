/** The module, deflated and in base64. `scripts/bundle.js` writes it beside the bundles. */
declare const compressed: string;
export = compressed;
