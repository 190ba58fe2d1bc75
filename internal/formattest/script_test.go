package formattest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/formattest/internal/readertest"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	greeting     = "hello from the archive"
	scriptSecret = "a script's secret"
	assetText    = "a static file"
	cronTrigger  = "0 6 * * MON"
)

func bundle(t *testing.T, source string) functions.Bundle {
	path := filepath.Join(t.TempDir(), "script.js")
	check(t, os.WriteFile(path, []byte(source), 0o600))
	code, err := functions.Build(path)
	check(t, err)
	return code
}

// writeScript leaves two versions that share their code and assets.
func (s *stack) writeScript() {
	ctx, code := s.t.Context(), bundle(s.t, fmt.Sprintf("export default { fetch: () => new Response(%q) }", greeting))
	hash := strings.Repeat("a", 32)
	upload, err := s.scripts.BeginAssets(ctx, "hello", functions.AssetManifest{"/a.txt": {Hash: hash, Size: int64(len(assetText))}})
	check(s.t, err)
	check(s.t, s.scripts.PutAsset(ctx, "hello", upload.ID, hash, "text/plain", strings.NewReader(assetText)))
	_, err = s.scripts.Publish(ctx, "hello", functions.Draft{
		Code: code, Settings: functions.DeployOptions{CPUMillis: 250}, Assets: &functions.DraftAssets{Upload: upload.ID},
	})
	check(s.t, err)
	_, err = s.scripts.SetSecrets(ctx, "hello", map[string]*string{"TOKEN": new(scriptSecret)})
	check(s.t, errors.Join(err, s.scripts.SetCrons(ctx, "hello", []string{cronTrigger})))
}

func (s *stack) wantScript() {
	script, err := s.scripts.Get(s.t.Context(), "hello")
	check(s.t, err)
	same(s.t, "the script's CPU limit, version and triggers", fmt.Sprint(script.CPUMillis, script.Number, script.Crons), "250 2 ["+cronTrigger+"]")
	previous, err := s.scripts.Previous(s.t.Context(), "hello")
	check(s.t, err)
	same(s.t, "the earlier version's code", previous.CodeID, script.CodeID)

	result, err := s.scripts.Run(s.t.Context(), invoke.Call{Script: "hello", Request: &web.Request{Method: "GET", Path: "/a.txt"}})
	check(s.t, err)
	text, err := io.ReadAll(result.Response.Body)
	check(s.t, errors.Join(err, result.Response.Close()))
	same(s.t, "the asset", string(text), assetText)
}

func wantScriptRecovered(t *testing.T, s *readertest.Store) {
	script, err := s.Script("hello")
	check(t, err)
	same(t, "the script has its greeting", strings.Contains(script.Code, greeting), true)
	script.Code = ""
	same(t, "the rest of the script", script, readertest.Script{
		Secrets: map[string]string{"TOKEN": scriptSecret}, Assets: map[string]string{"/a.txt": assetText}, Crons: []string{cronTrigger},
	})
}
