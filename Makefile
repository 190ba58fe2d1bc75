# build, run, test and bench need only Go. e2e also needs aws-cli 2; lint needs
# golangci-lint 2 and Node.js. Pass flags to run and bench in ARGS.

GOLANGCI_LINT ?= golangci-lint

# For every target, so that tests run the code that ships and share its build cache.
export CGO_ENABLED := 0

.PHONY: build run test e2e lint bench clean

build:
	go build -o bin/ledge ./cmd/ledge

run: build
	exec bin/ledge serve $(ARGS)

# The end-to-end tests build the binary themselves, and the house rules read the
# whole tree, so Go's test cache cannot tell when their results are stale.
test:
	go test -count=1 ./...

e2e:
	go test -count=1 -tags e2e -timeout 20m -v -run '^TestAWSCLI' ./e2e

lint: node_modules/.package-lock.json
	go vet -tags e2e ./...
	GOOS=darwin go vet -tags e2e ./...
	$(GOLANGCI_LINT) run --allow-serial-runners ./...
	npx --no-install tsc

bench:
	go run ./bench $(ARGS)

clean:
	rm -rf bin

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund
