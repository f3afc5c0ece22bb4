#!/bin/sh
# Lints and type-checks the Neovim plugin against Neovim's own annotations. Needs nvim and lua-language-server on PATH.
set -eu
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
VIMRUNTIME=$(nvim --clean -i NONE --headless -c 'lua io.write(vim.env.VIMRUNTIME)' -c quit)
export VIMRUNTIME
lua-language-server --check="$PWD/../../static/plugins/nvim" --checklevel=Hint --configpath="$PWD/luarc.json" \
	--logpath="$scratch/log" --metapath="$scratch/meta"
