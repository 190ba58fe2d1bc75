package e2e

import (
	"net/http"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestTheRateLimiterExample(t *testing.T) {
	s := ledgetest.New(t, "http")
	b, url := s.NewBucket("photos"), s.At("localhost", "/photos/cat")
	must(t, b.Put("cat", []byte("pixels")))
	s.Run("bucket", "public", "photos")
	s.Run("deploy", examples+"rate-limiter", "--bucket", "photos")

	allowed := 0
	for ; allowed < 1000 && s.Fetch(http.MethodGet, url, "").Status == http.StatusOK; allowed++ {
		continue
	}
	if allowed < 20 || allowed == 1000 {
		t.Errorf("%d requests passed a burst of 20", allowed)
	}
	b.ExpectExactly(map[string][]byte{"cat": []byte("pixels")}) // another caller has an allowance of its own
}

func TestTheDownloadCounterExample(t *testing.T) {
	s := ledgetest.New(t, "http")
	b := s.NewBucket("releases")
	s.Run("bucket", "public", "releases")
	s.Run("deploy", examples+"download-counter", "--bucket", "releases")
	top := func() string { return s.At("download-counter.fn.localhost", "/releases") }
	s.Expect(top(), http.StatusOK, "[]")

	must(t, b.Put("v1'", []byte("one")))
	must(t, b.Put("v2", []byte("two")))
	for _, key := range []string{"v2", "v1'", "v2", "missing"} {
		s.Fetch(http.MethodGet, s.At("localhost", "/releases/"+key), "")
	}
	s.Expect(top(), http.StatusOK, `[{"key":"v2","downloads":2},{"key":"v1'","downloads":1}]`)
}
