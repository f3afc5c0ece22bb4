#!/bin/sh
# Installs the agent versions that the adapters are tested against.
set -eu
dir=${1:-${VIEWPORT_AGENTS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/viewport-agents}}
has() { grep -qs "\"version\": *\"${1##*@}\"" "$dir/node_modules/${1%@*}/package.json"; }
missing=
for pin in @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 \
	@earendil-works/pi-coding-agent@1.11.0 opencode-ai@1.19.5; do
	has "$pin" || missing="$missing $pin"
done
# shellcheck disable=SC2086 # one word per package
[ -z "$missing" ] || npm install --prefix "$dir" --save-exact --no-audit --no-fund $missing
# Its script would write to the real ~/.grok.
grok=@xai-official/grok@1.0.41
has $grok || npm install --prefix "$dir" --save-exact --no-audit --no-fund --ignore-scripts $grok

if [ ! -x "$dir/node/bin/node" ] && ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 1000 + +b < 22019))'; then
	echo "Pi needs Node 22.19 or later. Put one on PATH, or let micromamba fetch one." >&2
	micromamba create --yes --quiet --prefix "$dir/node" --channel conda-forge nodejs=22
fi
