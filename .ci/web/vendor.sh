#!/bin/sh
# Copies the pinned browser libraries, with their licences, into static/vendor.
set -eu
cd "$(dirname "$0")"
npm install --silent --no-package-lock --no-audit --no-fund
vendor=../../static/vendor
rm -rf "$vendor" && mkdir "$vendor"
cd node_modules
for file in htmx.org/dist/htmx.min.js htmx.org/dist/ext/hx-sse.min.js @xterm/xterm/lib/xterm.js @xterm/xterm/css/xterm.css \
  @xterm/addon-fit/lib/addon-fit.js @xterm/addon-unicode11/lib/addon-unicode11.js; do
  grep -v '^//# sourceMappingURL=' "$file" >"../$vendor/$(basename "$file")"
done
for package in htmx.org @xterm/xterm @xterm/addon-fit @xterm/addon-unicode11; do
  printf '%s\n\n' "$package"
  cat "$package/LICENSE"
  printf '\n\n'
done >"../$vendor/LICENSES.txt"
