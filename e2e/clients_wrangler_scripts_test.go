//go:build e2e

package e2e

import (
	"os"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// Each command takes seconds, so this runs every one once, on a project that
// makes wrangler send all of its calls. The gateway's tests have the rest.
func TestClientWranglerScripts(t *testing.T) {
	t.Parallel()
	s := ledgetest.New(t, "http")
	term := newTerminal(t, s, s.Wrangler())
	must(t, os.CopyFS(term.dir, os.DirFS("testdata/wrangler")))
	own := s.At("shop.fn.localhost", "/")

	term.expectOutput(`wrangler deploy`, "shop.fn.localhost", "Current Version ID")
	for _, url := range []string{own, s.At("example.test", "/shop/"), s.At("shop.example.test", "/")} {
		s.Expect(url, 200, "first, hello from a file, no secret, visit ")
	}
	s.Expect(own+"about.txt", 200, "static")

	term.run(`echo swordfish | wrangler secret put PASSWORD`)
	s.Expect(own, 200, "first, hello from a file, swordfish, visit 4")

	term.run(`sed s/first/second/ worker.ts >next && mv next worker.ts && wrangler deploy`)
	s.Expect(own, 200, "second, hello from a file, swordfish, visit 5")

	term.expectOutput(`
node -e 'setInterval(() => require("http").get("`+s.URL.String()+`/fail", { headers: { host: "shop.fn.localhost" } }).on("response", (r) => r.resume()), 100)' &
visitor=$!
wrangler_in_place tail --format pretty --status error >tailed 2>&1 &
tail=$!
for _ in $(seq 600); do grep -q worker.ts tailed && break; sleep 0.1; done
kill $visitor $tail; wait; cat tailed`, "/fail - Exception Thrown", "(log) failing", "RangeError: out of stock", "worker.ts:13")

	term.run(`wrangler rollback --message undo --yes`)
	s.Expect(own, 200, "first, hello from a file, swordfish, visit 6")

	term.run(`wrangler delete`)
	s.Expect(own, 404, "No script")
	term.run(`test "$(./ledge route list --json)$(./ledge domain list --json)" = '[][]'`)
}
