package gateway

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func TestImportEndsWithItsClientOrItsServerAndThenResumes(t *testing.T) {
	m := newMove(t)
	m.from.s3Call("PUT", "/old/a", "theirs", 200, "")
	reading, released := make(chan struct{}, 2), make(chan struct{}, 2)
	m.onRead("/old/a", func(r *http.Response) {
		reading <- struct{}{}
		<-r.Request.Context().Done()
		released <- struct{}{}
	})
	runUntil := func(ctx context.Context, end func()) (adminapi.ImportProgress, error) {
		var ending sync.WaitGroup
		defer ending.Wait()
		ending.Go(func() {
			<-reading
			end()
			<-released
		})
		return m.to.admin.RunImport(ctx, "new", m.request, func(adminapi.ImportProgress) {})
	}
	ctx, leave := context.WithCancel(t.Context())
	if p, err := runUntil(ctx, leave); err == nil {
		t.Errorf("a client that left got %+v", p)
	}
	if p, err := runUntil(t.Context(), m.to.stop); err != nil || !strings.Contains(p.Error, "shutting down") {
		t.Errorf("at a shutdown, got %+v and %v", p, err)
	}

	m.to = start(t, m.config)
	var busy sync.Once
	m.onRead("/old/a", func(r *http.Response) { busy.Do(func() { r.StatusCode = http.StatusServiceUnavailable }) })
	m.run("copied 1, present 0, kept 0, deleted 0, failed 0")
	m.expectReads("/old/a", 4)
}
