package catalog

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/kvstore"
)

func open(t *testing.T) *Catalog {
	c := New(storetest.New(t).Meta, nil)
	t.Cleanup(c.Close)
	return c
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func version(name string, n int, code string) Addition {
	id := fmt.Sprintf("%s%03dv", name, n)
	return Addition{
		Release:    Release{Name: name, Version: id, CodeID: id, Size: len(code), Created: time.Unix(int64(n), 0)},
		Code:       &bundle.Bundle{Code: code, SourceMap: "map"},
		Deployment: &Deployment{},
	}
}

func add(t *testing.T, c *Catalog, a Addition) *Release {
	t.Helper()
	release, err := c.Add(t.Context(), a)
	check(t, err)
	return &release
}

func wantKeys(t *testing.T, c *Catalog, prefix string, want int) {
	t.Helper()
	var keys []string
	check(t, c.meta.Each(t.Context(), prefix, func(e kvstore.Entry) error {
		keys = append(keys, e.Key)
		return nil
	}))
	if len(keys) != want {
		t.Errorf("under %q: got %q, want %d keys", prefix, keys, want)
	}
}

func TestCodeMayExceedOneTransaction(t *testing.T) {
	c := open(t)
	text := strings.Repeat("0123456", kvstore.MaxTxnBytes/6)
	code, err := c.Code(t.Context(), add(t, c, version("a", 1, text)))
	if err != nil || code.Code != text || code.SourceMap != "map" {
		t.Errorf("read %d bytes of %d and the map %.9q: %v", len(code.Code), len(text), code.SourceMap, err)
	}
	wantKeys(t, c, stagingPrefix, 0)
}

func TestKeepsTheLiveVersionAndTheNewest(t *testing.T) {
	c := open(t)
	add(t, c, version("ab", 1, "other"))
	var versions []*Release
	for n := range limits.KeptUploads + 3 {
		a := version("a", n, fmt.Sprint(n))
		if n > 0 {
			a.Deployment = nil
		}
		versions = append(versions, add(t, c, a))
	}
	for n, release := range versions {
		code, err := c.Code(t.Context(), release)
		if gone := n == 1 || n == 2; gone != errors.Is(err, ErrNoCode) || !gone && code.Code != fmt.Sprint(n) || release.Number != n+1 {
			t.Errorf("version %d: got number %d, %q, %v", n, release.Number, code.Code, err)
		}
	}
	for _, id := range []string{versions[1].Version, "ab001v"} {
		if err := c.Activate(t.Context(), "a", Deployment{Version: id}); !errors.Is(err, ErrNoVersion) {
			t.Errorf("activating %s: got %v", id, err)
		}
	}
	check(t, c.SetCrons(t.Context(), "a", []string{"* * * * *"}))
	check(t, c.Delete(t.Context(), "a"))
	wantKeys(t, c, keyspace.ScriptCode, 3) // the other script's chunk, version and history
}

func TestVersionsThatShareCodeCountOnce(t *testing.T) {
	c := open(t)
	oldest, shared := add(t, c, version("a", 0, "old")), add(t, c, version("a", 1, "new"))
	for n := 2; n < limits.KeptVersions+2; n++ {
		if _, err := c.Code(t.Context(), oldest); (n > limits.KeptVersions) != errors.Is(err, ErrNoCode) {
			t.Fatalf("with %d versions, the oldest gives %v", n, err)
		}
		a := version("a", n, "new")
		a.Code, a.Release.CodeID = nil, shared.CodeID
		add(t, c, a)
	}
	wantKeys(t, c, versionPrefix+shared.Version, 0)
	wantKeys(t, c, keyspace.ScriptCode+shared.CodeID, 1)
	wantKeys(t, c, versionPrefix, limits.KeptVersions)
}

func TestRacingDeploysLeaveNoGarbage(t *testing.T) {
	c := open(t)
	var deploys sync.WaitGroup
	for n := range 2 * limits.KeptUploads {
		deploys.Go(func() { add(t, c, version("a", n, "code")) })
	}
	deploys.Wait()
	wantKeys(t, c, keyspace.ScriptCode, 2*limits.KeptUploads+1)
	if live, err := c.Live(t.Context(), "a"); err != nil || live.Number != 2*limits.KeptUploads {
		t.Errorf("got %+v, %v", live, err)
	}
}

func TestAbandonedCodeIsFreedAndCannotGoLive(t *testing.T) {
	c, a := open(t), version("a", 0, "code")
	staged, err := c.stage(t.Context(), a.Release, *a.Code)
	check(t, err)
	add(t, c, version("b", 1, "code"))
	wantKeys(t, c, keyspace.ScriptCode+staged.ID, 1)

	add(t, c, version("b", int(abandonedAfter.Seconds())+1, "code"))
	wantKeys(t, c, keyspace.ScriptCode+staged.ID, 0)
	if _, err := c.add(t.Context(), a, &staged); !errors.Is(err, kvstore.ErrConflict) {
		t.Errorf("adding freed code: got %v", err)
	}
}

func TestDiscardSparesPublishedCode(t *testing.T) {
	c := open(t)
	release := add(t, c, version("a", 1, "code"))
	check(t, c.discard(t.Context(), staging{ID: release.CodeID, Chunks: 1}))
	wantKeys(t, c, keyspace.ScriptCode+release.CodeID, 1)
}

func TestAMinuteIsClaimedOnce(t *testing.T) {
	c := open(t)
	for i, x := range []struct {
		minute int64
		want   bool
	}{{1000, true}, {1000, false}, {990, false}, {1001, true}, {5, true}} { // the last puts a wrong clock right
		if got, err := c.Claim(t.Context(), time.Unix(60*x.minute, 0), rand.Text()); got != x.want || err != nil {
			t.Errorf("claim %d: got %t, %v", i, got, err)
		}
	}
}
