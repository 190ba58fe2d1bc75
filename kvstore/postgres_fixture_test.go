//go:build e2e

package kvstore

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/pgtest"
)

// database is a schema of its own on a server that tests share.
type database struct {
	t      *testing.T
	server *pgtest.Server
	schema string
}

func newDatabase(t *testing.T, server *pgtest.Server) database {
	d := database{t, server, "s" + strings.ToLower(rand.Text())}
	server.Query("CREATE SCHEMA " + d.schema)
	return d
}

func (d database) url(servers ...*pgtest.Server) string {
	return pgtest.URL("postgres", servers...) + "?sslmode=disable&search_path=" + d.schema
}

func (d database) query(sql string) string {
	return d.server.Query("SET search_path = " + d.schema + "; " + sql)
}

func (d database) open() *fixture { return d.openWith(PostgresConfig{}) }

func (d database) openWith(cfg PostgresConfig) *fixture {
	d.t.Helper()
	if cfg.URL == "" {
		cfg.URL = d.url(d.server)
	}
	if cfg.Log == nil {
		cfg.Log = slog.New(slog.DiscardHandler)
	}
	store, err := OpenPostgres(d.t.Context(), cfg)
	f := &fixture{Store: store, t: d.t}
	f.must(err)
	f.pass = func(span time.Duration) {
		d.query(fmt.Sprintf("UPDATE ledge_leases SET expires = expires - interval '%f seconds'", span.Seconds()))
	}
	d.t.Cleanup(func() { f.must(store.Close()) })
	return f
}

// link carries a store's connections to its server, and fails them on request.
type link struct {
	down      atomic.Bool
	silent    atomic.Bool
	loseReply atomic.Bool // to the next flight that writes the word fateful
}

// openOverLink opens a store that knows of spare hosts after the link.
func (d database) openOverLink(spares ...*pgtest.Server) (*fixture, *link) {
	listener, err := new(net.ListenConfig).Listen(d.t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { listener.Close() })
	l := new(link)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.carry(client, net.JoinHostPort(d.server.Host, strconv.Itoa(d.server.Port)))
		}
	}()
	return d.openWith(PostgresConfig{URL: d.url(append([]*pgtest.Server{at(listener)}, spares...)...)}), l
}

// at stands for whatever is behind listener, in a URL.
func at(listener net.Listener) *pgtest.Server {
	return &pgtest.Server{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port}
}

func (l *link) carry(client net.Conn, address string) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(context.Background(), "tcp", address)
	if err != nil {
		return
	}
	pipe := func(to, from net.Conn, passes func([]byte) bool) {
		defer to.Close()
		defer from.Close()
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil || l.down.Load() || !passes(buffer[:n]) {
				return
			}
			if !l.silent.Load() {
				_, _ = to.Write(buffer[:n])
			}
		}
	}
	var doomed atomic.Bool
	go pipe(client, server, func([]byte) bool { return !doomed.Load() })
	pipe(server, client, func(flight []byte) bool {
		doomed.Store(bytes.Contains(flight, []byte("fateful")) && l.loseReply.Swap(false))
		return true
	})
}

// witness is a cache and a watcher of a whole store.
type witness struct {
	f     *fixture
	cache *Cache[string]

	mu    sync.Mutex
	heard []string // keys, and "gap"
}

func (f *fixture) witness() *witness {
	w := &witness{f: f, cache: NewCache(f.Store, "", 1000, func(e Entry) (string, error) { return string(e.Value), nil })}
	hear := func(what string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.heard = append(w.heard, what)
	}
	f.Watch("", hear)
	f.WatchGaps(func() { hear("gap") })
	return w
}

// wantCached takes "" for absent.
func (w *witness) wantCached(ctx context.Context, key, want string) {
	w.f.t.Helper()
	if got, err := w.cache.Get(ctx, key); got != want || (err == nil) == (want == "") || err != nil && err != ErrNotFound { //nolint:errorlint // it is never wrapped
		w.f.t.Fatalf("the cache has %s = %q, %v; want %q", key, got, err, want)
	}
}

// wantHeard checks what has been heard since it was last called.
func (w *witness) wantHeard(want string) {
	w.f.t.Helper()
	w.f.must(w.f.Sync(w.f.t.Context()))
	w.mu.Lock()
	defer w.mu.Unlock()
	if got := strings.Join(w.heard, " "); got != want {
		w.f.t.Errorf("heard %q, want %q", got, want)
	}
	w.heard = nil
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
