package gateway

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/invoke"
)

func TestTailSocketIsItsOwnSecretAndFilters(t *testing.T) {
	w := startWorkers(t)
	w.upload("PUT scripts/app", http.StatusOK, "", metadata(mainModule),
		handler(`console.log("saw", request.url); if (request.url.includes("fail")) throw new Error("no"); return new Response()`))
	w.call("POST scripts/app/tails", `{"filters":[{"client_ip":["near"]}]}`, http.StatusBadRequest, "IP address")
	session := w.call("POST scripts/app/tails", `{"filters":[{"outcome":["exception"]},{"method":["post"]},{"client_ip":["self"]},
		{"query":"wanted"},{"header":{"key":"User-Agent","query":"Go"}}]}`, http.StatusOK, "ws://")
	w.call("GET /tails?id="+session.ID, "", http.StatusBadRequest, "only a WebSocket")
	w.call("GET /tails?id=other", "", http.StatusNotFound, "no such tail")

	socket, _, agreed, err := ws.Dialer{Protocols: []string{"trace-v1"}}.Dial(t.Context(), session.URL)
	if err != nil || agreed.Protocol != "trace-v1" {
		t.Fatal(agreed, err)
	}
	defer socket.Close()
	w.expect(w.request(http.MethodPost, appHost, "/wanted", ""), http.StatusOK, "")
	w.get(appHost, "/fail/wanted", http.StatusInternalServerError, "")
	w.expect(w.request(http.MethodPost, appHost, "/fail", ""), http.StatusInternalServerError, "")
	w.expect(w.request(http.MethodPost, appHost, "/fail/wanted", ""), http.StatusInternalServerError, "")
	var trace invoke.Trace
	if err := json.Unmarshal(must(wsutil.ReadServerText(socket)), &trace); err != nil {
		t.Fatal(err)
	}
	if r := trace.Event.Request; r.Method != http.MethodPost || !strings.HasSuffix(r.URL, "/fail/wanted") {
		t.Errorf("heard %s %s", r.Method, r.URL)
	}

	w.call("DELETE scripts/app/tails/"+session.ID, "", http.StatusOK, "")
	if text, err := wsutil.ReadServerText(socket); !errors.As(err, new(wsutil.ClosedError)) {
		t.Errorf("a deleted tail gave %q, %v", text, err)
	}
	w.call("GET /tails?id="+session.ID, "", http.StatusNotFound, "no such tail")
}

func TestTailOutlivesADeployButDoesNotHoldUpShutdown(t *testing.T) {
	r, ctx := start(t, testConfig(t)), t.Context()
	_, err := r.admin.Tail(ctx, "app", adminapi.TailFilter{})
	refused(t, err, http.StatusNotFound, "no such script")

	must(r.admin.Deploy(ctx, "app", module(t, `return new Response()`)))
	tail := must(r.admin.Tail(ctx, "app", adminapi.TailFilter{}))
	defer tail.Close()
	must(r.admin.Deploy(ctx, "app", module(t, `console.log("second"); return new Response()`)))
	r.get(appHost, "/", http.StatusOK, "")
	if logs := must(tail.Next()).Logs; len(logs) != 1 || logs[0].Text() != "second" {
		t.Errorf("heard %v", logs)
	}

	ended := make(chan error)
	go func() {
		_, err := tail.Next()
		ended <- err
	}()
	r.stop()
	if err := <-ended; err == nil || err.Error() != "the server is stopping" {
		t.Errorf("the tail ended with %v", err)
	}
}
