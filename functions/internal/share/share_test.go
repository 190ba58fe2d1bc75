package share

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestNoScriptTakesMoreThanHalf(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New("things", 4, time.Second)
		take := func(script string, n int64, succeeds bool) func() {
			t.Helper()
			release, err := p.Take(t.Context(), script, n)
			if (err == nil) != succeeds {
				t.Fatalf("%s taking %d: %v", script, n, err)
			}
			return release
		}
		a := take("a", 2, true)
		take("a", 1, false)
		b := take("b", 2, true)
		take("c", 1, false)

		time.AfterFunc(time.Second/2, a)
		c := take("c", 2, true)
		for _, release := range []func(){a, b, c} {
			release()
		}
		if len(p.accounts) > 0 || !p.all.TryAcquire(4) {
			t.Errorf("still held: %v", p.accounts)
		}
	})
}
