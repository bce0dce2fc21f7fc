// Run from this directory: tests/export/node_modules/.bin/eslint --max-warnings 0

import { createRequire } from "node:module";

// The dev dependencies are in tests/export/package.json.
const require = createRequire(new URL("tests/export/", import.meta.url));
const js = require("@eslint/js");
const globals = require("globals");

// Remove a script from this list when it is rewritten, and add none.
const UNLINTED_SCRIPTS = [
  "assets/templates/course/films.js",
  "assets/templates/course/question.js",
  "assets/templates/course/work.js",
  "assets/templates/instrument/axes.js",
  "assets/templates/instrument/ballot.js",
  "assets/templates/instrument/chart.js",
  "assets/templates/instrument/controls.js",
  "assets/templates/instrument/marks.js",
  "assets/templates/instrument/neighbours.js",
  "assets/templates/instrument/plot.js",
  "assets/templates/instrument/unpack.js",
  "assets/templates/player.js",
  "assets/templates/quiz/quiz.js",
  "assets/templates/slides/controls.js",
  "assets/templates/slides/screen.js",
  "knn/server/recorder/page/main.js",
  "knn/server/recorder/page/microphone.js",
  "knn/server/recorder/page/tap.js",
  "knn/server/recorder/page/view.js",
];

export default [
  { ignores: ["*", "!assets/", "assets/*", "!assets/templates/", "!knn/", ...UNLINTED_SCRIPTS] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
];
