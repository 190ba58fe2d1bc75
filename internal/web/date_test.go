package web

import (
	"math/rand/v2"
	"net/http"
	"testing"
	"time"
)

func TestDateIsAsTheStandardLibrarySpellsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		at := time.Unix(random.Int64N(4e11)-1e11, 0).In(time.FixedZone("", 3600))
		if got, want := Date(at), at.UTC().Format(http.TimeFormat); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
