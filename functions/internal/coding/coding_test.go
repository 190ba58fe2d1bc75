package coding

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ledgestore/ledge/functions/internal/share"
	"github.com/ledgestore/ledge/internal/web"
)

func response(name string, body io.Reader, length int) *web.Response {
	return &web.Response{Header: web.Header{{Name: "content-encoding", Value: name}}, Body: io.NopCloser(body), Length: int64(length)}
}

func TestCodings(t *testing.T) {
	text := strings.Repeat("all work and no play ", 10_000)
	for _, name := range []string{"gzip", "br"} {
		c := Coder{Memory: share.New("windows", 6<<20, 0)} // room for one of each, so that a leak shows
		read := func(r *web.Response) ([]byte, error) {
			defer r.Close()
			return io.ReadAll(r.Body)
		}
		decode := func(data []byte) ([]byte, error) {
			r := response(name, bytes.NewReader(data), len(data))
			c.Decode(r)
			return read(r)
		}

		r := response(name, strings.NewReader(text), len(text))
		c.Encode(r, false)
		packed, err := read(r)
		if plain, decodeErr := decode(packed); err != nil || decodeErr != nil || string(plain) != text || len(packed) > 5000 {
			t.Fatalf("%s: %d bytes became %d, then %d: %v, %v", name, len(text), len(packed), len(plain), err, decodeErr)
		}
		for _, damaged := range [][]byte{packed[:1], packed[:len(packed)/2], packed[:len(packed)-1], []byte(text)} {
			if _, err := decode(damaged); err == nil {
				t.Errorf("%s: %d damaged bytes were decoded", name, len(damaged))
			}
		}

		r = response(name, bytes.NewReader(packed), len(packed))
		original := r.Body
		c.Decode(r)
		if c.Encode(r, false); r.Body != original || r.Length != int64(len(packed)) {
			t.Errorf("%s: an unread body was not handed back", name)
		}

		r = response(name, io.MultiReader(strings.NewReader("so far"), iotest.ErrReader(io.ErrUnexpectedEOF)), web.UnknownLength)
		c.Encode(r, false)
		if packed, err = read(r); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%s: a broken source gave %v", name, err)
		}
		if plain, err := decode(packed); string(plain) != "so far" || err == nil {
			t.Errorf("%s: a live stream that broke came out as %q, %v", name, plain, err)
		}
	}
}

func TestAVisitorGetsOnlyACodingThatItAccepts(t *testing.T) {
	c := Coder{Memory: share.New("windows", 6<<20, 0)}
	plain := func() *web.Response { return response("gzip", strings.NewReader("text"), 4) }
	coded := func() *web.Response {
		r := plain()
		c.Encode(r, false)
		return r
	}
	fetched := func() *web.Response {
		r := coded()
		c.Decode(r)
		return r
	}
	for accept, accepted := range map[string]bool{
		"gzip": true, "br, GZIP;q=0.1": true, "*": true, "*;q=0, gzip": true,
		"": false, "identity": false, "br": false, "gzip;q=0, *": false,
	} {
		for i, r := range []*web.Response{plain(), fetched(), coded(), fetched()} {
			r.Header.Add("etag", `"a"`)
			c.EncodeFor(web.Header{{Name: "accept-encoding", Value: accept}}, r, i >= 2)
			body, err := io.ReadAll(r.Body)
			r.Close()
			if err != nil || r.Header.Has("content-encoding") != accepted || (string(body) == "text") == accepted ||
				(r.Header.Get("etag") == `"a"`) != accepted || r.Header.Get("vary") != "Accept-Encoding" {
				t.Errorf("answer %d to %q: %v, %q, %v", i, accept, r.Header, body, err)
			}
		}
	}

	partial, fixed := plain(), plain()
	partial.Status = 206
	fixed.Header.Add("cache-control", "public, no-transform")
	for _, r := range []*web.Response{partial, fixed} {
		if c.EncodeFor(web.Header{{Name: "accept-encoding", Value: "br"}}, r, true); !r.Header.Has("content-encoding") {
			t.Errorf("%d %v was transformed", r.Status, r.Header)
		}
	}
}
