package catalog

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/kvstore"
)

func open(t *testing.T) *Catalog {
	c := New(storetest.New(t).Meta)
	t.Cleanup(c.Close)
	return c
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func version(name string, n int, code string) (Script, bundle.Bundle) {
	script := Script{Name: name, Version: fmt.Sprintf("%s%03dv", name, n), Size: len(code), Deployed: time.Unix(int64(n), 0)}
	return script, bundle.Bundle{Code: code, SourceMap: "map"}
}

func publish(t *testing.T, c *Catalog, name string, n int, text string) *Script {
	t.Helper()
	script, code := version(name, n, text)
	check(t, c.Publish(t.Context(), script, code))
	return &script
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
	code, err := c.Code(t.Context(), publish(t, c, "a", 1, text))
	if err != nil || code.Code != text || code.SourceMap != "map" {
		t.Errorf("read %d bytes of %d and the map %.9q: %v", len(code.Code), len(text), code.SourceMap, err)
	}
	wantKeys(t, c, stagingPrefix, 0)
}

func TestKeepsTheNewestVersionsOfEachScript(t *testing.T) {
	c := open(t)
	publish(t, c, "ab", 1, "other")
	publish(t, c, "ab", 2, "other")
	var versions []*Script
	for n := range keptVersions + 3 {
		versions = append(versions, publish(t, c, "a", n, fmt.Sprint(n)))
	}
	for n, script := range versions {
		code, err := c.Code(t.Context(), script)
		if gone := n < 2; gone != errors.Is(err, ErrNoCode) || (!gone && code.Code != fmt.Sprint(n)) {
			t.Errorf("version %d: got %q, %v", n, code.Code, err)
		}
	}
	check(t, c.Delete(t.Context(), "a"))
	wantKeys(t, c, keyspace.ScriptCode, 3) // the other script's two chunks and its history
}

func TestRacingDeploysLeaveNoGarbage(t *testing.T) {
	c := open(t)
	var deploys sync.WaitGroup
	for n := range 2 * keptVersions {
		deploys.Go(func() { publish(t, c, "a", n, "code") })
	}
	deploys.Wait()
	wantKeys(t, c, historyPrefix, keptVersions)
	wantKeys(t, c, keyspace.ScriptCode, 2*keptVersions+1)
}

func TestAbandonedCodeIsFreedAndCannotGoLive(t *testing.T) {
	c := open(t)
	script, code := version("a", 0, "code")
	staged, err := c.stage(t.Context(), script, code)
	check(t, err)
	publish(t, c, "b", 1, "code")
	wantKeys(t, c, keyspace.ScriptCode+script.Version, 1)

	publish(t, c, "b", int(abandonedAfter.Seconds())+1, "code")
	wantKeys(t, c, keyspace.ScriptCode+script.Version, 0)
	if err := c.promote(t.Context(), script, staged); !errors.Is(err, kvstore.ErrConflict) {
		t.Errorf("promoting freed code: got %v", err)
	}
}

func TestDiscardSparesPublishedCode(t *testing.T) {
	c := open(t)
	script := publish(t, c, "a", 1, "code")
	check(t, c.discard(t.Context(), staging{Version: script.Version, Chunks: 1}))
	wantKeys(t, c, keyspace.ScriptCode+script.Version, 1)
}
