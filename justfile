version := `git describe --tags --always --dirty 2>/dev/null || echo dev`

# List the recipes
default:
    @just --list --unsorted

# Turn views/*.templ into Go
generate:
    go tool templ fmt views
    go tool templ generate

# Build ./viewport
build: generate
    CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version={{ version }}" -o viewport ./cmd/viewport

# Run the tests
test *flags:
    go test {{ flags }} ./...

# Lint all code, and type-check the JavaScript and Lua
lint:
    golangci-lint run
    go vet -tags agents ./...
    .ci/web/check.sh
    .ci/lua/check.sh

# Serve from the checkout's own .viewport/
dev: generate
    VIEWPORT_DATA_DIR="$PWD/.viewport" go run ./cmd/viewport serve

# Copy the pinned browser libraries into static/vendor
vendor:
    .ci/web/vendor.sh

# Time Viewport beside its peers
bench *flags: build
    npm install --silent --prefix .cache/bench diff2html@3.8.16 || true
    go run ./cmd/bench -viewport ./viewport {{ flags }}

# Drive the pinned real agents against a scripted model, with no network
test-agents *flags:
    runner/agent/agenttest/install.sh
    go test -tags agents -p 1 -count 1 -timeout 40m -exec "$PWD/runner/agent/agenttest/isolate.sh" -run Real {{ flags }} ./runner/agent/... ./cmd/viewport
