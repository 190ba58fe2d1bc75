package ledgetest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Wrangler returns the start of a script for Shell, after which `wrangler` runs
// the version that e2e/wrangler pins, set up by `ledge env`.
func (s *Server) Wrangler() string {
	s.t.Helper()
	home, err := filepath.Abs(filepath.Join("wrangler", "node_modules", "wrangler"))
	Must(s.t, err)
	manifest, err := os.ReadFile(filepath.Join(home, "package.json"))
	if err != nil {
		s.t.Fatalf("wrangler is not installed, as `make e2e` would have it: %v", err)
	}
	var installed struct{ Version string }
	Must(s.t, json.Unmarshal(manifest, &installed))

	// Only a fresh answer in its cache keeps wrangler from asking npm for updates.
	scratch := s.t.TempDir()
	answer := fmt.Appendf(nil, `{"latest":%q,"lastUpdate":%d}`, installed.Version, time.Now().UnixMilli())
	Must(s.t, os.Mkdir(filepath.Join(scratch, "update-check"), 0o700))
	Must(s.t, os.WriteFile(filepath.Join(scratch, "update-check", "wrangler-latest.json"), answer, 0o600))

	// Were `ledge env` to fail unnoticed, wrangler would call Cloudflare.
	return fmt.Sprintf(`exports=$(%s env); eval "$exports"; : "${CLOUDFLARE_API_BASE_URL:?}"
export TMPDIR=%s WRANGLER_SEND_ERROR_REPORTS=false WRANGLER_HIDE_BANNER=true WRANGLER_NO_SKILLS_UPDATE_PROMPTS=true
export NODE_COMPILE_CACHE="$TMPDIR/compiled" # or each command spends most of its time compiling
wrangler_in_place() { exec node %s "$@"; } # for a background job, which a signal must reach
wrangler() { (wrangler_in_place "$@"); }
`, word(Binary()), word(scratch), word(filepath.Join(home, "wrangler-dist", "cli.js")))
}

// word quotes text for the shell.
func word(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
