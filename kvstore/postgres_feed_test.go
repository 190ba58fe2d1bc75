//go:build e2e

package kvstore

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func aCacheIsNeverBehindAnotherProcess(t *testing.T, d database) {
	writer, w := d.open(), d.open().witness()
	w.wantCached(t.Context(), "n", "")
	const last = 100
	var acknowledged atomic.Int64
	var readers sync.WaitGroup
	defer readers.Wait()
	defer acknowledged.Store(-1)
	for range 3 {
		readers.Go(func() {
			for floor := acknowledged.Load(); floor >= 0; floor = acknowledged.Load() {
				value, err := w.cache.Get(AsOf(t.Context(), time.Now()), "n")
				if n, _ := strconv.ParseInt(value, 10, 64); n < floor {
					t.Errorf("read %q (%v) after %d was acknowledged", value, err, floor)
					return
				}
			}
		})
	}
	for n := range int64(last) {
		writer.must(writer.put("n", fmt.Sprint(n)))
		acknowledged.Store(n)
	}
	w.wantHeard(strings.TrimSpace(strings.Repeat("n ", last)))
}

func theFeedMissesNothing(t *testing.T, d database) {
	ctx, writer := t.Context(), d.open()
	writer.must(writer.put("a", "old"))
	reader, link := d.openOverLink()
	w, earlier := reader.witness(), AsOf(ctx, time.Now())
	w.wantCached(ctx, "a", "old")
	w.wantCached(ctx, "b", "")

	link.down.Store(true)
	writer.must(errors.Join(writer.put("a", "new"), writer.put("b", "new")))
	w.wantCached(earlier, "a", "old")
	w.wantCached(earlier, "b", "")
	_, err := w.cache.Get(AsOf(earlier, time.Time{}), "a")
	wantError(t, "a hit while cut off", err, ErrUnavailable)
	wantError(t, "a commit while cut off", reader.put("c", ""), ErrUnavailable)

	link.down.Store(false)
	eventually(t, "the poll brings the news", func() bool {
		value, _ := w.cache.Get(earlier, "a")
		return value == "new"
	})
	w.wantCached(earlier, "b", "new")
	w.wantHeard("a b")
}

func aBrokenFeedIsAGap(t *testing.T, d database) {
	ctx, writer := t.Context(), d.open()
	reader, link := d.openOverLink()
	w := reader.witness()
	for how, spoil := range map[string]func(){
		"trimmed": func() { writer.must(errors.Join(writer.Maintain(ctx), writer.Maintain(ctx))) },
		"damaged": func() { d.query(`UPDATE ledge_changes SET entry = '\x00'`) },
	} {
		writer.must(writer.put("a", "old"))
		w.wantCached(ctx, "a", "old")
		w.wantHeard("a")
		link.down.Store(true)
		writer.must(errors.Join(writer.put("a", how), writer.put("b", "")))
		spoil()
		link.down.Store(false)
		eventually(t, "it is back", func() bool { return reader.Sync(ctx) == nil })
		w.wantCached(ctx, "a", how)
		w.wantHeard("gap")
	}
}
