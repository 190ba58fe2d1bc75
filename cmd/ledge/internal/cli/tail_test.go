package cli

import (
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/invoke"
)

func TestATailNamesEachKindOfEvent(t *testing.T) {
	get := &invoke.TraceRequest{Method: "GET", URL: "http://a.test/"}
	for want, event := range map[string]invoke.TraceEvent{
		"GET http://a.test/ 204": {Request: get, Response: &invoke.TraceResponse{Status: 204}},
		"GET http://a.test/":     {Request: get},
		"cron * * * * *":         {Cron: "* * * * *", ScheduledTime: 1},
		"alarm":                  {ScheduledTime: 1},
		"call of add":            {RPCMethod: "add"},
		"WebSocket close":        {WebSocket: &invoke.TraceWebSocket{Type: "close"}},
	} {
		if got := describeTrace(invoke.Trace{Event: event}); !strings.Contains(got, " "+want+" (") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
