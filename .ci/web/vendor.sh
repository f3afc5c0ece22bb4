#!/bin/sh
# Copies the pinned browser libraries, with their licences, into static/vendor.
set -eu
cd "$(dirname "$0")"
npm install --silent --no-package-lock --no-audit --no-fund
vendor=../../static/vendor
rm -rf "$vendor" && mkdir "$vendor"
cd node_modules
# One file, because htmx may start on the page before a later script has arrived, and would then open no stream.
for file in htmx.min.js ext/hx-sse.min.js; do
  grep -v '^//# sourceMappingURL=' "htmx.org/dist/$file"
  echo ';'
done >"../$vendor/htmx-with-sse.js"
for file in @xterm/xterm/lib/xterm.js @xterm/xterm/css/xterm.css \
  @xterm/addon-fit/lib/addon-fit.js @xterm/addon-unicode11/lib/addon-unicode11.js; do
  grep -v '^//# sourceMappingURL=' "$file" >"../$vendor/$(basename "$file")"
done
for package in htmx.org @xterm/xterm @xterm/addon-fit @xterm/addon-unicode11; do
  printf '%s\n\n' "$package"
  cat "$package/LICENSE"
  printf '\n\n'
done >"../$vendor/LICENSES.txt"
