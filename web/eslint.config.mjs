import js from "@eslint/js";
import globals from "globals";

const core = { wasm_bindgen: "readonly", CORE_BASE64: "readonly", EXAMPLE: "readonly" };

export default [
  { ignores: ["dist"] },
  js.configs.recommended,
  { files: ["page.js"], languageOptions: { sourceType: "script", globals: { ...globals.browser, ...core } } },
  { files: ["*.mjs"], languageOptions: { globals: { ...globals.browser, ...globals.node } } },
];
