package cli

import "testing"

func TestABackupKnowsItsOwnStoreByAnotherName(t *testing.T) {
	for _, c := range []struct {
		theirs, ours string
		same         bool
	}{
		{"http://LOCALHOST:9000/", "http://127.0.0.1:9000", true},
		{"https://example.com:443", "https://example.com", true},
		{"http://localhost:9002", "http://127.0.0.1:9000", false},
		{"http://127.0.0.2:9000", "http://127.0.0.1:9000", false},
		{"", "", false},
	} {
		if sameService(c.theirs, c.ours) != c.same {
			t.Errorf("%q and %q: want %v", c.theirs, c.ours, c.same)
		}
	}
}
