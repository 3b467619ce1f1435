/** The module, deflated and in base64. `scripts/bundle.js` writes it beside the bundles. */
declare const deflated: string;
export default deflated;
