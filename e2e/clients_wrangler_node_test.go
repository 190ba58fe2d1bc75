//go:build e2e

package e2e

import (
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// Before 2026, wrangler replaces process, console and performance with polyfills
// that import modules of their own.
func TestClientWranglerNodePolyfillsRun(t *testing.T) {
	t.Parallel()
	s := ledgetest.New(t, "http")
	term := newTerminal(t, s, s.Wrangler())
	term.run(`cat >main.js <<'END'
import { createHash } from "crypto";
export default {
  async fetch() {
    console.log(performance.now());
    await new Promise((resolve) => process.nextTick(resolve));
    const name = createHash("md5").update(Buffer.from(process.env.WORD)).digest("hex");
    return new Response(require("path").join("sums", name));
  },
};
END
echo '{"name":"node","main":"main.js","compatibility_date":"2025-04-01","compatibility_flags":["nodejs_compat"],"vars":{"WORD":"a"}}' >wrangler.json
wrangler deploy`)
	s.Expect(s.At("node.fn.localhost", "/"), 200, "sums/0cc175b9c0f1b6a831c399e269772661")
}
