package cli

import (
	"strings"
	"testing"
)

func TestAuditCommand(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.serve()
	s.expect(0, "[]", "audit", "--json")
	s.expect(0, "", "key", "create", "alice")
	s.expect(exitFailed, "no bucket", "bucket", "public", "photos")

	s.expect(0, "user=alice", "audit", "--since", "7d", "--limit", "0")
	s.expect(0, "failed   PUT /ledge/v1/buckets/photos/public public=true\nThere are older entries", "audit", "--limit", "1")
	if list := s.expect(0, "POST /ledge/v1/keys", "audit", "--match", "alice", "--since", "90m"); strings.Contains(list, "photos") {
		t.Errorf("--match let through:\n%s", list)
	}
	s.expect(0, "[]", "audit", "--json", "--since", "2200-01-01")
	s.expect(0, "[]", "audit", "--json", "--user", "alice")
	s.expect(exitMisuse, "7d", "audit", "--since", "yesterday")
	s.expect(exitMisuse, "negative", "audit", "--limit", "-1")
}
