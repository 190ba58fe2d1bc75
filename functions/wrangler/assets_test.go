package wrangler_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions/wrangler"
)

func TestTriggersAreLeftUnlessGiven(t *testing.T) {
	for fields, want := range map[string]string{
		``: `[null,null,null,true]`,
		`"routes": [], "triggers": {"crons": []}, "workers_dev": false`:                                     `[[],[],[],false]`,
		`"route": "a.test/*", "triggers": {"crons": ["0 * * * *"]}`:                                         `[["0 * * * *"],["a.test/*"],[],null]`,
		`"routes": [{"pattern": "a.test/*", "zone_id": "1"}, {"pattern": "b.test", "custom_domain": true}]`: `[null,["a.test/*"],["b.test"],null]`,
	} {
		p, err := wrangler.Load(folder(t, "wrangler.json", `{"name": "a", "main": "a.js", `+fields+`}`), wrangler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := json.Marshal([]any{p.Crons, p.Routes, p.Domains, p.OwnHost}); string(got) != want {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}
}

func assets(t *testing.T, files ...string) *wrangler.Assets {
	p, err := wrangler.Load(folder(t, append(files, "wrangler.toml", "name = 'a'\nassets.directory = 'www'")...), wrangler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p.Assets
}

func TestScanFollowsAssetsIgnore(t *testing.T) {
	files := []string{
		"www/.assetsignore", "\ufeff# private\r\n*.map\r\n!keep.map\r\n/top\r\nbuild/\r\ndocs/**/draft?.md\r\nraw/**\r\n!raw/ok\r\n",
		"www/_headers", "/*\r\n  A: b",
	}
	kept := []string{"/.well-known/a", "/build", "/docs/a/final.md", "/js/_headers", "/js/keep.map", "/js/top", "/raw/ok"}
	for _, name := range append([]string{"/a.MAP", "/js/a.map", "/top/a", "/js/build/keep.map", "/docs/draft1.md", "/docs/a/b/draft2.md", "/raw/a"}, kept...) {
		files = append(files, "www"+name, name)
	}
	a := assets(t, files...)
	err := a.Scan()
	if got := slices.Sorted(maps.Keys(a.Manifest)); err != nil || !slices.Equal(got, kept) || a.Rules.Headers != "/*\n  A: b" {
		t.Errorf("got %q and the headers %q (%v)", got, a.Rules.Headers, err)
	}
}

func TestScanRefusals(t *testing.T) {
	large, looped, edited := assets(t, "www/big", ""), assets(t, "www/a", ""), assets(t, "www/a", "old")
	for _, err := range []error{
		os.Truncate(filepath.Join(large.Directory, "big"), 25<<20+1), os.Symlink(".", filepath.Join(looped.Directory, "self")),
		edited.Scan(), os.WriteFile(filepath.Join(edited.Directory, "a"), []byte("new"), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	_, _, changed := edited.Read("/a")
	for want, err := range map[string]error{
		"no such file":              assets(t).Scan(),
		"not a directory":           assets(t, "www", "").Scan(),
		"would be public":           assets(t, "www/_worker.js", "").Scan(),
		"the limit is 25 MiB":       large.Scan(),
		"a folder that holds it":    looped.Scan(),
		"changed during the deploy": changed,
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
