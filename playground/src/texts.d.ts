// The build gives these files as their text.

declare module "*.yaml" {
  const text: string;
  export default text;
}

declare module "*.yml" {
  const text: string;
  export default text;
}

declare module "*.json" {
  const text: string;
  export default text;
}
