package gateway

import (
	"log/slog"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"github.com/ledgestore/ledge/gateway/internal/hosts"
)

// The plain HTTP port reads no bodies and keeps no connections.
const (
	redirectTimeout     = 10 * time.Second
	redirectHeadBytes   = 32 << 10
	redirectConnections = 1024
)

// serveRedirects serves the plain HTTP port until the result is closed.
func (p *ports) serveRedirects(log *slog.Logger) *http.Server {
	server := &http.Server{
		Handler:           http.HandlerFunc(p.redirect),
		ReadHeaderTimeout: redirectTimeout,
		ReadTimeout:       redirectTimeout,
		WriteTimeout:      redirectTimeout,
		MaxHeaderBytes:    redirectHeadBytes,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	server.SetKeepAlivesEnabled(false)
	go func() { _ = server.Serve(netutil.LimitListener(p.http.listener, redirectConnections)) }() // ends only by Close
	return server
}

// redirect sends browsers to HTTPS. A client that writes is refused instead: if
// it followed, nobody would learn that it sends its data in the clear first.
func (p *ports) redirect(w http.ResponseWriter, r *http.Request) {
	if p.tls.ACME != nil && p.tls.ACME.AnswerChallenge(w, r) {
		return
	}
	host, target := hosts.Name(r.Host), r.URL.RequestURI()
	if r.Method != http.MethodGet && r.Method != http.MethodHead || host == "" || !strings.HasPrefix(target, "/") {
		http.Error(w, "This server speaks HTTPS: use an https:// address.", http.StatusBadRequest)
		return
	}
	w.Header().Set("Location", p.public.CustomURL(host)+target[1:])
	w.WriteHeader(http.StatusPermanentRedirect)
}
