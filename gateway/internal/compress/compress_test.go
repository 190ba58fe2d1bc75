package compress

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestNegotiate(t *testing.T) {
	for accept, want := range map[string]Coding{
		"":                           Identity,
		"deflate, identity":          Identity,
		"GZIP":                       Gzip,
		"gzip, deflate, br, zstd":    Brotli,
		"gzip, zstd":                 Zstd,
		"br;q=0.5, gzip ; q=0.8":     Gzip,
		"gzip;q=0":                   Identity,
		"gzip;q=high":                Identity,
		"*":                          Brotli,
		"*, br;q=0":                  Zstd,
		"gzip;q=0.5, identity;q=1.0": Identity,
	} {
		if got := Negotiate(accept); got != want {
			t.Errorf("%q: got %q, want %q", accept, got, want)
		}
	}
}

func TestTheCacheDropsTheLeastRecentlyUsedAndKeepsNoFailure(t *testing.T) {
	cache := NewCache(3*entryBytes - 1)
	held := func(name string) bool {
		_, err := cache.Encode(t.Context(), name, Gzip, iotest.ErrReader(io.ErrUnexpectedEOF))
		return !errors.Is(err, io.ErrUnexpectedEOF)
	}
	for _, name := range []string{"a", "b", "a", "c"} {
		if _, err := cache.Encode(t.Context(), name, Gzip, strings.NewReader(name)); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 {
		if a, b, c := held("a"), held("b"), held("c"); !a || b || !c {
			t.Errorf("held: a %t, b %t, c %t", a, b, c)
		}
	}
}
