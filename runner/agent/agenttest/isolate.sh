#!/bin/sh
# Runs a test binary where real agents can reach nothing: no network but
# loopback, a new /home and /tmp, an empty environment, and an ordinary user.
# Whatever the tests leave running ends with them. Needs Linux, and root or
# user namespaces.
#
#   go test -tags agents -exec "$PWD/runner/agent/agenttest/isolate.sh" ./...
set -eu
PATH=$PATH:/usr/sbin:/sbin

if [ "${1:-}" != --inside ]; then
	agents=${VIEWPORT_AGENTS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/viewport-agents}
	if [ ! -d "$agents/node_modules" ]; then
		echo "No agents in $agents: run install.sh first." >&2
		exit 1
	fi
	stage=$(mktemp -d)
	trap 'rmdir "$stage"' EXIT
	userns=
	[ "$(id -u)" = 0 ] || userns=--map-root-user
	unshare $userns --net --mount --pid --fork --kill-child --mount-proc \
		"$0" --inside "$stage" "$agents" "$userns" "$@"
	exit
fi

stage=$2 agents=$3 userns=$4 test=$5
shift 5
ip link set lo up

# What the tests need may lie where their user cannot go, so it is gathered in
# one folder, which then becomes /home.
mount -t tmpfs -o mode=755 tmpfs "$stage"
mkdir -m 755 "$stage/agents" "$stage/bin" "$stage/package"
mkdir -m 1777 "$stage/tester"
mount --bind "$agents" "$stage/agents"
mount --bind . "$stage/package"
install -m 755 "$test" "$stage/bin/"
touch "$stage/bin/node"
mount --bind "$(node -p process.execPath)" "$stage/bin/node"
for tool in git chromium chromium-browser google-chrome; do
	if path=$(command -v $tool); then ln -s "$path" "$stage/bin/$tool"; fi
done
shots=
if [ -n "${VIEWPORT_SCREENSHOTS:-}" ]; then # the tests' user must be able to write there
	mkdir "$stage/screenshots"
	mount --bind "$VIEWPORT_SCREENSHOTS" "$stage/screenshots"
	shots=/home/screenshots
fi
printf 'root:x:0:0::/root:/bin/sh\ntester:x:1000:1000::/home/tester:/bin/bash\n' >"$stage/passwd"
chmod 644 "$stage/passwd"
mount --bind "$stage/passwd" /etc/passwd
mount --rbind "$stage" /home
mount -t tmpfs -o mode=1777 tmpfs /tmp
cd /home/package

become="setpriv --reuid=1000 --regid=1000 --clear-groups"
[ -z "$userns" ] || become="unshare --map-user=1000 --map-group=1000"
# No exec: as process 1, this shell reaps the orphans.
$become env -i HOME=/home/tester PATH=/home/bin:/usr/bin:/bin LANG=C.UTF-8 CI="${CI:-}" \
	VIEWPORT_TEST_AGENTS=/home/agents/node_modules/.bin VIEWPORT_SCREENSHOTS="$shots" \
	"/home/bin/${test##*/}" "$@"
