package cli

import (
	"strings"
	"testing"
	"time"
)

func TestKeyAndDomainCommands(t *testing.T) {
	s := newShell(t)
	s.serve("--trusted-proxy", "10.0.0.0/8,::1")
	run := func(status int, part, line string) string {
		t.Helper()
		return s.expect(status, part, strings.Fields(line)...)
	}
	run(0, `"secret_key"`, "key create alice --json")
	run(0, "bobs-secret", "key create bob --access-key bobs --secret-key bobs-secret --bucket s3://one --bucket two --read-only --expires 30d")
	if list := run(0, "read one, two", "key list") + run(0, `"expires"`, "key list --json"); strings.Contains(list, "secret") {
		t.Errorf("a secret is listed:\n%s", list)
	}
	run(exitMisuse, "go together", "key create bob --access-key other")
	run(exitMisuse, "30d", "key create bob --expires soon")
	run(exitFailed, "bucket's name", "key create bob --bucket=")
	run(0, "revoked", "key revoke bobs")
	run(exitFailed, "no access key", "key revoke bobs")

	run(0, "[]", "domain list --json")
	run(exitFailed, `no bucket named "site"`, "domain add a.test s3://site")
	run(exitFailed, "no custom domain", "domain remove a.test")
	run(exitFailed, `no bucket named "site"`, "bucket spa site")
}

func TestParseExpiry(t *testing.T) {
	now := time.Date(2030, 1, 1, 6, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{
		"90m": 90 * time.Minute, "2d": 48 * time.Hour, "2030-01-02": 18 * time.Hour, "2030-01-01T09:00:00+02:00": time.Hour,
		"": 0, "0d": 0, "-1h": 0, "30": 0, "9999999d": 0, "2029-12-31": 0, "0001-01-01": 0,
	} {
		if got, err := parseExpiry(text, now); (err != nil) != (want == 0) || err == nil && got.Sub(now) != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
