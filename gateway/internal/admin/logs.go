package admin

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/ledgestore/ledge/internal/invoke"
)

// heartbeatEvery keeps proxies from closing a quiet stream, and finds a client
// that has left, whose place among a script's few listeners is then free.
const heartbeatEvery = 2 * time.Second

func (a *API) logsRoutes() []route {
	return []route{
		{http.MethodGet, "/scripts/*/logs", rootOnly, a.logs},
		{http.MethodGet, "/scripts/*/tail", rootOnly, a.tail},
	}
}

// EndStreams ends the answers that never end by themselves, so that a shutdown
// does not wait for them.
func (a *API) EndStreams() { a.endStreams() }

// logs is tail for browsers, which cannot give a WebSocket a header.
func (a *API) logs(ctx context.Context, c call) (any, error) {
	ctx, stop := context.WithCancel(ctx)
	traces, err := a.Scripts.Tail(ctx, c.names[0])
	if err != nil {
		stop()
		return nil, scriptError(err)
	}
	return replyLines(stop, func(out io.Writer) error { return a.writeTraces(out, traces) }), nil
}

// writeTraces starts with a blank line, which tells the client that it is heard.
func (a *API) writeTraces(out io.Writer, traces <-chan invoke.Trace) error {
	heartbeats := time.NewTicker(heartbeatEvery)
	defer heartbeats.Stop()
	_, err := io.WriteString(out, "\n")
	for err == nil {
		select {
		case <-a.streams.Done():
			return nil
		case <-heartbeats.C:
			_, err = io.WriteString(out, "\n")
		case trace, ok := <-traces:
			if !ok {
				return nil
			}
			err = json.NewEncoder(out).Encode(trace)
		}
	}
	return err
}
