# build, run, test, soak, bench and dist need only Go. race also needs a C compiler,
# e2e the programs that docs/testing.md lists, and lint golangci-lint 2 and
# Node.js. Pass flags to run, soak and bench in ARGS.

GOLANGCI_LINT ?= golangci-lint
CRASHES ?= 10000
SEED ?= $(shell date +%s)

# For every target, so that tests run the code that ships and share its build cache.
export CGO_ENABLED := 0

.PHONY: build run test race soak e2e lint bench dist clean

build:
	go build -o bin/ledge ./cmd/ledge

run: build
	exec bin/ledge serve $(ARGS)

# The end-to-end tests build the binary themselves, and the house rules read the
# whole tree, so Go's test cache cannot tell when their results are stale. Many tests
# wait for disks and timers, so more run at once than there may be processors.
test:
	go test -count=1 -p 4 ./...

race:
	CGO_ENABLED=1 go test -race ./internal/vfs/... ./internal/drive/... ./internal/peer ./internal/remotefs ./internal/cluster/... ./kvstore/... ./blobstore/...
	CGO_ENABLED=1 go test -race ./internal/pipeline/... ./internal/backup/... ./functions/... ./gateway/...
	CGO_ENABLED=1 go test -race ./internal/simulation -run 'Crashes|Linearizable' -crashes 40

soak:
	go test -count=1 -timeout 0 -v ./internal/simulation -run Crashes -seed $(SEED) -crashes $(CRASHES) $(ARGS)
	go test -count=1 -timeout 0 -v ./e2e -run KillUnderLoad -kills 100

e2e: e2e/wrangler/node_modules/.package-lock.json
	go test -count=1 -tags e2e -timeout 20m -p 3 -parallel 4 -v -run '^Test(AWSCLI|Client|Cluster|FullDisk|OpenFiles|Packages|Postgres)' \
		./e2e ./internal/hyperdrive ./gateway ./internal/dist ./internal/formattest ./kvstore

lint: node_modules/.package-lock.json
	go vet -tags e2e ./...
	$(GOLANGCI_LINT) run --allow-serial-runners ./...
	npx --no-install tsc

bench:
	go run ./bench $(ARGS)

# PLATFORMS is a list such as "linux/amd64 darwin/arm64"; by default, all four.
dist:
	go run ./internal/dist $(PLATFORMS)

clean:
	rm -rf bin dist

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund

e2e/wrangler/node_modules/.package-lock.json: e2e/wrangler/package.json e2e/wrangler/package-lock.json
	npm ci --prefix e2e/wrangler --ignore-scripts --no-audit --no-fund
