//go:build e2e

package e2e

import (
	"os"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestClientWranglerState(t *testing.T) {
	t.Parallel()
	s := ledgetest.New(t, "http")
	term := newTerminal(t, s, s.Wrangler())
	must(t, os.CopyFS(term.dir, os.DirFS("testdata/state")))
	own := s.At("guests.fn.localhost", "/")

	term.expectOutput(`wrangler d1 create guestbook --update-config=false`, "database_id")
	term.expectOutput(`wrangler d1 migrations apply guestbook --remote`, "0001_guests.sql", "0002_greetings.sql")
	term.expectOutput(`wrangler d1 migrations list guestbook --remote`, "No migrations to apply")
	term.run(`wrangler deploy`)
	s.Expect(own, 200, "welcome, guest 1")

	// A renamed class keeps its objects.
	term.run(`sed 's/class Counter/class Door/' worker.js >next && mv next worker.js
sed 's/"class_name": "Counter"/"class_name": "Door"/; s/\["Counter"\] }/&, { "tag": "v2", "renamed_classes": [{ "from": "Counter", "to": "Door" }] }/' wrangler.jsonc >next
mv next wrangler.jsonc && wrangler deploy`)
	s.Expect(own, 200, "welcome, guest 2")

	term.expectOutput(`wrangler d1 execute guestbook --remote --command 'INSERT INTO guests (ticket) VALUES (0)' 2>&1 || true`, "no such ticket; sorry")
	term.run(`wrangler d1 export guestbook --remote --output dump.sql && ./ledge d1 create copy`)
	term.expectOutput(`wrangler d1 execute copy --remote --file dump.sql`, "Executed")
	term.expectOutput(`wrangler d1 execute copy --remote --json --command 'SELECT sum(ticket) AS total FROM guests'`, `"total": 3`)
	term.expectOutput(`wrangler d1 info copy`, "num_tables", "kB")
	term.expectOutput(`wrangler d1 delete copy --skip-confirmation >/dev/null && wrangler d1 list --json | grep -c uuid`, "1")
}
