import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";

export default defineConfig(js.configs.recommended, {
  languageOptions: { globals: globals.nodeBuiltin },
  rules: { curly: "error", eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
});
