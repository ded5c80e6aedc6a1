import { createRequire } from "node:module";

import css from "@eslint/css";
import js from "@eslint/js";
import globals from "globals";

// The oldest browsers that workers may use: those of late 2021. templates/old_browser.html names them.
const YEAR = 2021;
const OLDEST = { safari: 15, safari_ios: 15, chrome: 96, firefox: 95 };

const { api, javascript } = createRequire(import.meta.url)("@mdn/browser-compat-data");
const PAGE_INTERFACES = /^(CSS|HTML\w*Element|Element|Node|Document|Window|Event|Navigator|Location|Response|Storage)$/;

function isTooNew({ __compat }) {
  return Object.entries(OLDEST).some(([browser, oldest]) =>
    [__compat.support[browser]].flat().every(({ version_added: added, version_removed, prefix, flags }) => {
      return !added || version_removed || prefix || flags || parseFloat(added.replace("≤", "")) > oldest;
    }),
  );
}

const membersOf = (feature) => Object.entries(feature).filter(([, member]) => member.__compat);
const owners = Object.entries({ ...api, ...javascript.builtins }).filter(([, owner]) => owner.__compat);
const members = owners.flatMap(([owner, feature]) =>
  membersOf(feature).map(([name, member]) => ({ owner, name: name.replace("_static", ""), tooNew: isTooNew(member) })),
);
// A value's type is unknown here, so a name is refused if no common type had it by then.
const common = members.filter(({ owner }) => PAGE_INTERFACES.test(owner) || owner in javascript.builtins);
const oldNames = new Set(common.filter(({ tooNew }) => !tooNew).map(({ name }) => name));
const newNames = new Set(common.filter(({ name }) => !oldNames.has(name)).map(({ name }) => name));
const message = `Some browsers of ${YEAR} lack it.`;

const baseline = {
  "no-restricted-globals": [
    "error",
    ...owners.filter(([, feature]) => isTooNew(feature)).map(([name]) => ({ name, message })),
  ],
  "no-restricted-properties": [
    "error",
    ...[...newNames].map((property) => ({ property, message })),
    ...members.filter(({ tooNew }) => tooNew).map(({ owner, name }) => ({ object: owner, property: name, message })),
  ],
  "no-restricted-syntax": [
    "error",
    { selector: ":matches(Literal[value=/:has\\(/], TemplateElement[value.raw=/:has\\(/], Literal[regex.pattern=/\\(\\?<[=!]/])", message },
  ],
};

export default [
  { ignores: [".venv/", "build/", "demo-study/", "useevents/"] },
  { files: ["**/*.{js,mjs}"], ...js.configs.recommended, languageOptions: { globals: globals.browser } },
  { files: ["frontends/static/*.js"], languageOptions: { ecmaVersion: YEAR }, rules: baseline },
  {
    files: ["frontends/static/*.css"],
    plugins: { css },
    language: "css/css",
    rules: {
      "css/use-baseline": [
        "error",
        {
          available: YEAR,
          // Those browsers have these in part, or lose only a nicety without them.
          allowProperties: ["accent-color", "color-scheme", "outline", "resize"],
          allowPropertyValues: { "word-break": ["break-word"] },
          allowSelectors: ["focus-visible"],
        },
      ],
    },
  },
];
