// What build.ts puts into the bundle.

declare const WORKER_SOURCE: string;
declare const PRESETS: { name: string; description: string }[];
declare const EXAMPLE: { text: string; day: string };

declare module "*.css";
declare module "*.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
