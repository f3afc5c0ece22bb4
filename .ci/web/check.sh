#!/bin/sh
# Lints and type-checks Viewport's own JavaScript.
set -eu
cd "$(dirname "$0")"
npm install --silent --no-package-lock --no-audit --no-fund
# The pattern for terminal reports has to name the escape character.
(cd ../.. && .ci/web/node_modules/.bin/oxlint --deny-warnings --allow no-control-regex --ignore-pattern static/vendor static)
node_modules/.bin/tsc --project browser.json
node_modules/.bin/tsc --project plugins.json
