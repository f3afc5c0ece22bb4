package agent

// These lists follow the --help of the versions that agenttest pins.

func (claude) invocation() invocation {
	return invocation{
		switches: `--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bg --background --bare --brief
			--chrome -c --continue --dangerously-skip-permissions --desktop --disable-slash-commands
			--exclude-dynamic-system-prompt-sections --fork-session --forward-subagent-text --ide --include-hook-events
			--include-partial-messages --no-chrome --no-session-persistence -p --print --replay-user-messages --restricted
			--safe-mode --strict-mcp-config --tmux --verbose`,
		lists:    "--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config --tools",
		headless: "-p --print",
		once: `-c --continue -r --resume --fork-session --session-id --from-pr --teleport --file --forward-subagent-text
			--include-hook-events --include-partial-messages --input-format --output-format --json-schema --max-budget-usd
			--max-turns --no-session-persistence --permission-prompts --permission-prompt-tool --replay-user-messages`,
		resume: "--resume", beforePrompt: "--",
	}
}

func (codex) invocation() invocation {
	const execOnly = " --skip-git-repo-check --trust --ephemeral --ignore-user-config --ignore-rules --json --last --all --uncommitted"
	return invocation{
		switches: `--strict-config --cloud --oss --approve-for-me --dangerously-bypass-approvals-and-sandbox --yolo
			--dangerously-bypass-hook-trust --worktree --search --no-alt-screen --no-daemon` + execOnly,
		lists:    "-i --image",
		headless: "exec e review",
		once:     "-i --image --thread-source --cyber-access-program --output-schema --color -o --output-last-message --base --commit --title" + execOnly,
		resume:   "resume", beforePrompt: "--",
	}
}

func (gemini) invocation() invocation {
	return invocation{
		switches: "-d --debug --skip-trust -s --sandbox -y --yolo --acp --experimental-acp --screen-reader --raw-output --accept-raw-output-risk",
		lists:    "--policy --admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories",
		headless: "-p --prompt",
		once:     "-i --prompt-interactive -r --resume --session-file --session-id -o --output-format",
		resume:   "--resume",
	}
}

func (scripted) invocation() invocation { return invocation{headless: "-p"} }

func (grok) invocation() invocation {
	return invocation{
		switches: `--always-approve -c --continue --debug --disable-web-search --fork-session --fullscreen --include-partial-messages
			--minimal --no-alt-screen --no-plan --no-subagents --oauth --restore-code --verbatim`,
		headless: "-p --single --prompt-file --prompt-json",
		once: `-c --continue -r --resume -s --session-id --fork-session --restore-code --include-partial-messages --json-schema
			--max-turns --output-format`,
		resume: "--resume",
	}
}

func (opencode) invocation() invocation {
	return invocation{
		switches: "--print-logs --pure --mdns -c --continue --fork --auto --mini --no-replay --thinking -i --interactive",
		lists:    "--cors -f --file",
		headless: "run",
		once: `-c --continue -s --session --fork --prompt --command --format -f --file --title --attach -p --password -u --username
			--dir --variant --thinking -i --interactive`,
		resume: "--session",
	}
}

func (pi) invocation() invocation {
	return invocation{
		switches: `-p --print -c --continue -r --resume --no-session --no-tools -nt --no-builtin-tools -nbt --no-extensions -ne --no-mcp
			--no-skills -ns --no-prompt-templates -np --no-themes --no-context-files -nc --verbose --approve -a --no-approve -na --offline`,
		headless: "-p --print",
		once:     "-c --continue -r --resume --session --session-id --fork --no-session --mode",
		resume:   "--session",
	}
}
