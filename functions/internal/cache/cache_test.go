package cache

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

func header(lines string) (h web.Header) {
	for line := range strings.Lines(lines) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		h.Add(name, value)
	}
	return h
}

func TestHowLongAResponseIsKept(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		status  int
		header  string
		seconds int64
	}{
		{200, "", 7200}, {302, "", 1200}, {404, "", 180}, {500, "", 0},
		{500, "cache-control: max-age=5", 5},
		{304, "cache-control: max-age=5", 0},
		{200, "cache-control: public, MAX-AGE=5, s-maxage=9", 9},
		{200, "cache-control: max-age=99999999999999999999", 1<<31 - 1},
		{200, "cache-control: max-age=soon", 0},
		{200, "cache-control: max-age=5, no-store", 0},
		{200, "cache-control: no-cache", 0},
		{200, "cache-control: private=a, private", 0},
		{200, "cache-control: no-store\ncdn-cache-control: max-age=7", 7},
		{200, "expires: Tue, 01 Jan 2030 00:01:00 GMT", 60},
		{200, "expires: 0", 0},
		{200, "set-cookie: a=b", 0},
		{200, "set-cookie: a=b\ncache-control: private=\"X-A, Set-Cookie\", max-age=5", 5},
	} {
		head := wire.CacheHead{Status: c.status, Header: header(c.header)}
		if got := max(admit(&head, now), 0); got != time.Duration(c.seconds)*time.Second || got > 0 && head.Header.Has("set-cookie") {
			t.Errorf("%+v: kept for %v with %v", c, got, head.Header)
		}
	}
}

func TestTheStoreStaysWithinItsSize(t *testing.T) {
	const size = 250 << 10
	now := time.Now()
	b := Binding{Store: New(size, func() time.Time { return now })}
	named := func(url string) key { return key{CacheKey: wire.CacheKey{URL: url}} }
	content := strings.Repeat("0123456789", 10_000)
	put := func(url string, body io.Reader) error {
		return b.put(named(url), wire.CacheArgs{CacheHead: wire.CacheHead{Status: 200}}, host.Operation{Body: body, Length: web.UnknownLength})
	}
	store := func(urls ...string) {
		for _, url := range urls {
			if err := put(url, strings.NewReader(content)); err != nil {
				t.Fatal(err)
			}
		}
	}
	expect := func(want string) {
		t.Helper()
		got := ""
		for _, url := range strings.Split("abcd", "") {
			if b.Store.fresh(named(url)) != nil {
				got += url
			}
		}
		if got != want {
			t.Errorf("it holds %q, want %q", got, want)
		}
	}

	store("a", "b")
	held := b.match(named("a"), header("range: bytes=32765-")).Body
	store("c")
	expect("ac")
	store("d") // a goes, but its reader keeps its room
	expect("d")
	if got, err := io.ReadAll(held); string(got) != content[32765:] || err != nil || held.Close() != nil {
		t.Errorf("an evicted entry gave %d bytes, %v", len(got), err)
	}

	if put("a", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))) == nil {
		t.Error("a broken body was accepted")
	}
	expect("d")
	now = now.Add(2 * time.Hour)
	expect("")

	store("a")
	if err := put("a", strings.NewReader(strings.Repeat(content, 3))); err != nil {
		t.Error(err)
	}
	expect("")
	store("b")
	if b.Store.Forget(""); b.Store.free != size {
		t.Errorf("%d bytes are free in an empty store of %d", b.Store.free, size)
	}
}
