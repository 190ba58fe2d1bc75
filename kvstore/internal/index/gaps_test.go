package index

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"
)

func TestALeapLandsWhereASeekWouldAtEveryRevision(t *testing.T) {
	x, err := Home{Log: slog.Default()}.Create(Digest{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = x.Discard() }()
	random := rand.New(rand.NewPCG(1, 2))
	key := func() []byte { return fmt.Appendf(nil, "%d/%d", random.IntN(6), random.IntN(6)) }
	var cursors [][2]*Cursor
	leaps := 0
	for revision := uint64(1); revision <= 400; revision++ {
		w := x.NewWriter()
		if random.IntN(2) == 0 {
			w.Delete(key(), revision)
		} else {
			w.Put(Pair{Key: key(), Value: key(), Revision: revision})
		}
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		x.Publish(revision)
		prefix := key()[:random.IntN(2)]
		cursors = append(cursors, [2]*Cursor{x.Scan(prefix), x.Scan(prefix)})
		for range 10 {
			pair := cursors[max(0, len(cursors)-1-random.IntN(4))]
			leaper, seeker, to := pair[0], pair[1], key()
			got, want := leaper.Leap(to), seeker.Seek(to)
			if leaper.leapt {
				leaps++
			}
			if got && want && random.IntN(2) == 0 {
				got, want = leaper.Next(), seeker.Next()
			}
			a, b := leaper.Pair(), seeker.Pair()
			if got != want || got && (!bytes.Equal(a.Key, b.Key) || !bytes.Equal(a.Value, b.Value) || a.Revision != b.Revision) {
				t.Fatalf("revision %d, from %s: leapt to %t %v, sought %t %v", revision, to, got, a, want, b)
			}
		}
	}
	for _, pair := range cursors {
		pair[0].Close()
		pair[1].Close()
	}
	if leaps < 100 {
		t.Errorf("only %d leaps were remembered", leaps)
	}
}
