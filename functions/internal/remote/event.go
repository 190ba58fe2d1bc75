package remote

import (
	"net/http"
	"net/netip"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// Only fetches and RPC calls travel. Alarms and the messages of hibernating
// sockets arise on the object's own node.

func (l *link) writeEvent(w *wire.Writer, e host.Event) {
	switch e := e.(type) {
	case *host.FetchEvent:
		w.Bool(true)
		r := e.Request
		client, _ := r.Client.MarshalBinary() // it cannot fail
		writeTexts(w, r.Method, r.Scheme, r.Host, r.Path, r.Query)
		w.Bytes(client)
		writeHeader(w, r.Header)
		upload := l.writeBody(w, r.Body, r.Length)
		w.Bytes(e.CF)
		w.Int(int64(e.CPU))
		l.mu.Lock()
		defer l.mu.Unlock()
		l.upload = upload
	case *host.InvokeEvent:
		w.Bool(false)
		w.Int(int64(len(e.Path)))
		writeTexts(w, e.Path...)
		w.Bool(e.Get)
		l.writeParcel(w, &e.Args)
	}
}

func (l *link) readEvent(f *frame) host.Event {
	if f.Bool() {
		r := &web.Request{Method: f.Text(), Scheme: f.Text(), Host: f.Text(), Path: f.Text(), Query: f.Text()}
		r.Client, _ = netip.AddrFromSlice(f.Bytes()) // there may be none
		r.Header = readHeader(f)
		r.Body, r.Length = l.readBody(f)
		return &host.FetchEvent{Request: r, CF: readBytes(f), CPU: time.Duration(f.Int())}
	}
	path := make([]string, f.Count())
	for i := range path {
		path[i] = f.Text()
	}
	return &host.InvokeEvent{Path: path, Get: f.Bool(), Args: l.readParcel(f)}
}

// writeAnswer returns the answer's WebSocket, if it has one.
func (l *link) writeAnswer(w *wire.Writer, e host.Event) (upgraded *socket) {
	switch e := e.(type) {
	case *host.FetchEvent:
		r := e.Response
		w.Int(int64(r.Status))
		w.Text(r.Reason)
		writeHeader(w, r.Header)
		if end, ok := r.Body.(*wspipe.End); ok {
			upgraded = l.newSocket(l.newID(), end)
			w.Uint(upgraded.id)
		} else {
			l.writeBody(w, r.Body, r.Length)
		}
	case *host.InvokeEvent:
		w.Bool(e.Threw)
		l.writeParcel(w, &e.Result)
	}
	return upgraded
}

func (l *link) readAnswer(f *frame, e host.Event) {
	switch e := e.(type) {
	case *host.FetchEvent:
		r := &web.Response{Status: int(f.Int()), Reason: f.Text(), Header: readHeader(f)}
		if r.Status == http.StatusSwitchingProtocols && l.pipe != nil {
			ours, theirs := l.pipe()
			l.newSocket(f.Uint(), ours).listen()
			r.Body = theirs
		} else {
			r.Body, r.Length = l.readBody(f)
		}
		e.Response = r
	case *host.InvokeEvent:
		e.Threw, e.Result = f.Bool(), l.readParcel(f)
	}
}

func discardAnswer(e host.Event) {
	switch e := e.(type) {
	case *host.FetchEvent:
		_ = e.Response.Close() // it was never read
	case *host.InvokeEvent:
		e.Result.Close()
	}
}
