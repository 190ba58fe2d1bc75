package audit

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/internal/web"
)

func entries(t *testing.T, l *Log) []adminapi.AuditEntry {
	t.Helper()
	page, err := l.List(t.Context(), adminapi.AuditQuery{Limit: adminapi.MaxAuditPage})
	if err != nil {
		t.Fatal(err)
	}
	return page.Entries
}

func addDrive() *web.Request {
	return &web.Request{ID: "01", Method: http.MethodPost, Path: "/ledge/v1/drives", Trace: web.Trace{API: web.AdminAPI, Operation: "/drives"}}
}

func TestEntryIsStoredBeforeItsChange(t *testing.T) {
	l := New(storetest.New(t).Meta, slog.New(slog.DiscardHandler))
	var during []adminapi.AuditEntry
	l.serve(t.Context(), addDrive(), edge.ExchangeFunc(func(context.Context) *web.Response {
		during = entries(t, l)
		return &web.Response{Status: http.StatusConflict}
	}))
	after := entries(t, l)
	if len(during) != 1 || during[0].Outcome != adminapi.OutcomeUnknown || len(after) != 1 || after[0].Outcome != adminapi.OutcomeFailed {
		t.Errorf("during the change %+v, and after it %+v", during, after)
	}
}

func TestChangeGoesAheadWhenTheStoreTakesNoEntry(t *testing.T) {
	var logged strings.Builder
	stack := storetest.New(t)
	l := New(stack.Meta, slog.New(slog.NewTextHandler(&logged, nil)))
	stack.Close()
	response := l.serve(t.Context(), addDrive(), edge.ExchangeFunc(func(context.Context) *web.Response {
		return &web.Response{Status: http.StatusOK}
	}))
	if response.Status != http.StatusOK || !strings.Contains(logged.String(), "POST /drives") {
		t.Errorf("got %d, and logged %q", response.Status, &logged)
	}
}

func TestOneUserCannotPushOutAnothersEntries(t *testing.T) {
	l := New(storetest.New(t).Meta, slog.New(slog.DiscardHandler))
	now := time.Now()
	for age, user := range []string{"noisy", "noisy", "noisy", "noisy", "quiet", "ancient"} {
		e := adminapi.AuditEntry{Time: now.Add(-time.Duration(age) * time.Hour), User: user, Target: fmt.Sprint(user, age)}
		if err := l.put(t.Context(), e); err != nil {
			t.Fatal(err)
		}
	}
	if err := l.trim(t.Context(), now.Add(-4*time.Hour), 2); err != nil {
		t.Fatal(err)
	}
	var left []string
	for _, e := range entries(t, l) {
		left = append(left, e.Target)
	}
	if got := strings.Join(left, " "); got != "noisy0 noisy1 quiet4" {
		t.Errorf("left %q", got)
	}
}

func TestDetailsHoldOnlyPublicFields(t *testing.T) {
	for _, c := range []struct {
		route, body string
		want        map[string]string
	}{
		{"/keys", "\ufeff" + `{"USER":"ann","secret_key":"s","buckets":["a"]}`, map[string]string{"user": "ann", "buckets": `["a"]`}},
		{"/buckets/*/import", `{"source":{"bucket":"old","secret_key":"s"},"bucket":"x"}`, map[string]string{"source.bucket": "old"}},
		{"/buckets/*/events", `{"id":"r","webhook":"https://example.org/?token=s"}`, map[string]string{"id": "r"}},
		{inAccount + "/workers/scripts/*/secrets", `{"name":"TOKEN","text":"s"}`, map[string]string{"name": "TOKEN"}},
		{"/scripts/*/secrets", `{"name":"s"}`, nil},
		{"/keys", `{"user":`, nil},
	} {
		got := map[string]string{}
		if addFields(got, publicFields(c.route), "", []byte(c.body)); !maps.Equal(got, c.want) {
			t.Errorf("%s %s: got %v", c.route, c.body, got)
		}
	}
}

type accepting struct{ edge.Handler }

func (accepting) Begin(context.Context, *web.Request) (edge.Exchange, *web.Response) { return nil, nil }

func TestWatchingAnUploadAllocatesNothing(t *testing.T) {
	handler, ctx := New(nil, nil).Watch(accepting{}), t.Context()
	r := &web.Request{Method: http.MethodPut, Trace: web.Trace{API: web.S3API, Operation: "PutObject", Bucket: "b", Key: "k"}}
	if n := testing.AllocsPerRun(100, func() { handler.Begin(ctx, r) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
