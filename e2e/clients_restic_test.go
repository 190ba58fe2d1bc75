//go:build e2e

package e2e

import (
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// Once is enough: restic spends most of its time on its password, and its S3 library is mc's.
func TestClientRestic(t *testing.T) {
	t.Parallel()
	term := newTerminal(t, ledgetest.New(t, "http"),
		`export RESTIC_REPOSITORY="s3:$AWS_ENDPOINT_URL/backups" RESTIC_PASSWORD=example; restic() { command restic --no-cache "$@"; }`)
	term.run(`restic init && cd tree && restic backup .`)
	term.edit()
	term.run(`cd tree && restic backup . && restic forget --keep-last 1 --prune --max-unused 0`)

	// It reads what is left from a store that has had no chance to tidy up.
	term.server.Kill()
	term.server.Start()
	term.expectOutput(`restic check --read-data`, "1 / 1 snapshots", "no errors were found")
	term.run(`restic restore latest --target back`)
	term.expectTreeBack()
}
