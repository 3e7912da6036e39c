// ESLint reads what tsc has stripped of its types, as no TypeScript parser for it is packaged.
import { createRequire } from "node:module";

const { configs } = createRequire(`${process.env.CONDA_PREFIX}/lib/node_modules/eslint/`)(
  "@eslint/js",
);
const message = "Names must stay text: make elements with dom.ts.";

export default [
  configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the browser's globals.
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message,
        })),
      ],
    },
  },
];
