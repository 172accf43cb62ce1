import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error", "no-implicit-globals": "error" } },
  { files: ["tools/**/*.js"], languageOptions: { sourceType: "script" } },
  { files: ["tests/**/*.mjs"], languageOptions: { globals: globals.node } },
];
