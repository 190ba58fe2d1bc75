package wire_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ledgestore/ledge/bench/internal/wire"
)

func connect(t *testing.T, handler http.HandlerFunc) (*wire.Conn, *wire.Signer) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	endpoint, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := wire.Dial(t.Context(), endpoint, time.Now().Add(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn, wire.NewSigner(server.URL, "auto", aws.Credentials{AccessKeyID: "key", SecretAccessKey: "secret"})
}

func TestGetAcceptsOnlyTheStoredBytes(t *testing.T) {
	stored := bytes.Repeat([]byte("0123456789"), 100_000)
	flipped := bytes.Clone(stored)
	flipped[777_777] ^= 1

	for _, c := range []struct {
		name           string
		status, length int // a length of 0 sends the body in chunks
		body           []byte
		wantError      string
	}{
		{"sized", 200, len(stored), stored, ""},
		{"chunked", 200, 0, stored, ""},
		{"one bit flipped", 200, len(stored), flipped, "differs from what was stored"},
		{"one bit flipped in a chunk", 200, 0, flipped, "differs from what was stored"},
		{"shorter", 200, 10, stored[:10], "10 bytes read, 1000000 stored"},
		{"cut off", 200, len(stored), stored[:10], "EOF"},
		{"refused", 503, 8, []byte("SlowDown"), `GET /b/k: status 503: "SlowDown"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			conn, signer := connect(t, func(w http.ResponseWriter, _ *http.Request) {
				if c.length > 0 {
					w.Header().Set("Content-Length", strconv.Itoa(c.length))
				}
				w.WriteHeader(c.status)
				_, _ = w.Write(c.body)
			})
			request, err := signer.Get(t.Context(), "/b/k", wire.DigestOf(stored))
			if err != nil {
				t.Fatal(err)
			}
			if c.wantError != "" {
				if err := conn.Do(&request); err == nil || !strings.Contains(err.Error(), c.wantError) {
					t.Fatalf("got %v, want an error with %q", err, c.wantError)
				}
				return
			}
			for i := range 3 {
				if err := conn.Do(&request); err != nil {
					t.Fatalf("request %d on one connection: %v", i+1, err)
				}
			}
		})
	}
}

func TestPutSendsItsBodyEachTime(t *testing.T) {
	conn, signer := connect(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method != http.MethodPut || string(body) != "hello" {
			http.Error(w, r.Method+" "+string(body), http.StatusBadRequest)
		}
	})
	request, err := signer.Put(t.Context(), "/b/k", []byte("hello"))
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if err := conn.Do(&request); err != nil {
			t.Fatal(err)
		}
	}
}
