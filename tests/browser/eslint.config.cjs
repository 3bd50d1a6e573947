const { recommended } = require("@eslint/js").configs;

module.exports = [
  recommended,
  { files: ["**/*.js"], languageOptions: { sourceType: "script" } },
  {
    rules: {
      // A page's scripts share their top-level names, which tsc checks.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-eval": "error",
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
];
