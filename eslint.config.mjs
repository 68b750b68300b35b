import js from "@eslint/js";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  // tsc knows every name, and each environment's globals.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error", "no-shadow": "error" } },
  // These are joined into one script, and the driver calls their top-level functions.
  {
    files: ["see-act/page/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
  // ESLint does not see that markup uses a component.
  {
    files: ["tests/apps/galleries/*.jsx", "tests/explore/apps/*/*.jsx"],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^[A-Z]" }] },
  },
];
