#!/bin/sh
# Installs the agent versions that the adapters are tested against.
set -eu
dir=${1:-${VIEWPORT_AGENTS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/viewport-agents}}
missing=
for pin in @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0; do
	grep -qs "\"version\": *\"${pin##*@}\"" "$dir/node_modules/${pin%@*}/package.json" || missing="$missing $pin"
done
# shellcheck disable=SC2086 # one word per package
[ -z "$missing" ] || npm install --prefix "$dir" --save-exact --no-audit --no-fund $missing
