package functions_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/ledgestore/ledge/internal/web"
)

// internet is a fake resolver and dialer. Its one public address leads to the
// test's own server, and nothing else leads anywhere.
type internet struct {
	f       *fixture
	server  *httptest.Server
	hanging atomic.Int32 // requests that wait for their client to leave
}

func (f *fixture) connect() *internet {
	n := &internet{f: f}
	n.server = httptest.NewServer(n)
	f.Cleanup(func() {
		n.server.CloseClientConnections()
		n.server.Close()
	})
	f.UseNetwork(n, n)
	return n
}

func (*internet) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	switch host {
	case "origin.test", "other.test":
		return []netip.Addr{netip.MustParseAddr("11.0.0.1")}, nil
	case "inner.test":
		return []netip.Addr{netip.MustParseAddr("10.0.0.1")}, nil
	}
	return nil, &net.DNSError{IsNotFound: true}
}

func (n *internet) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if address != "11.0.0.1:80" {
		n.f.Errorf("%s was dialed", address)
		return nil, net.ErrClosed
	}
	return new(net.Dialer).DialContext(ctx, network, n.server.Listener.Addr().String())
}

func gzipped(text string) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Name = "as the origin made it"
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.Bytes()
}

func (n *internet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	control := http.NewResponseController(w)
	switch r.URL.Path {
	case "/status":
		status, _ := strconv.Atoi(r.URL.Query().Get("is"))
		w.Header()["Location"] = r.URL.Query()["to"]
		w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
		w.WriteHeader(status)
	case "/circle":
		http.Redirect(w, r, "/circle", http.StatusFound)
	case "/gzip":
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(gzipped("plain text"))
	case "/short":
		w.Header().Set("Content-Length", "10")
		fmt.Fprint(w, "half")
	case "/hang", "/trickle":
		n.hanging.Add(1)
		defer n.hanging.Add(-1)
		if r.URL.Path == "/trickle" {
			fmt.Fprint(w, "drip")
			_ = control.Flush()
		}
		<-r.Context().Done()
	case "/hanging":
		fmt.Fprint(w, n.hanging.Load())
	case "/duplex":
		_ = control.EnableFullDuplex()
		buf := make([]byte, 32<<10)
		for err := error(nil); err == nil; {
			var read int
			read, err = r.Body.Read(buf)
			_, _ = w.Write(buf[:read])
			_ = control.Flush()
		}
	case "/again": // as if the script had fetched its own address
		call := get("test", "/again")
		call.Request.Header = web.Header{{Name: "cdn-loop", Value: strings.Join(r.Header["Cdn-Loop"], ", ")}}
		text, err := n.f.run(call)
		if fmt.Fprint(w, text); err != nil {
			n.f.Error(err)
		}
	default:
		content, _ := io.ReadAll(r.Body)
		_ = json.NewEncoder(w).Encode(map[string]any{
			"line": r.Method + " " + r.Host + r.RequestURI, "headers": r.Header, "length": r.ContentLength, "body": string(content),
		})
	}
}
