package tail

import (
	"net/url"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/internal/invoke"
)

const redacted = "REDACTED"

// Describe returns what a tail is told of a call, without credentials.
func Describe(call *invoke.Call) invoke.TraceEvent {
	if s := call.Schedule; s != nil {
		return invoke.TraceEvent{Cron: s.Cron, ScheduledTime: s.Time.UnixMilli()}
	}
	r := *call.Request
	r.Query = redactQuery(r.Query)
	request := &invoke.TraceRequest{Method: r.Method, URL: r.URL(), Headers: map[string]string{}, CF: call.CF}
	if r.Client.IsValid() {
		request.Client = r.Client.String()
	}
	values := map[string][]string{}
	for _, f := range r.Header {
		values[f.Name] = append(values[f.Name], f.Value)
	}
	for name, all := range values {
		if request.Headers[name] = redacted; !isCredential(name) {
			request.Headers[name] = strings.Join(all, ", ")
		}
	}
	return invoke.TraceEvent{Request: request}
}

func redactQuery(query string) string {
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		name, _, hasValue := strings.Cut(pair, "=")
		if plain, _ := url.QueryUnescape(name); hasValue && isCredential(strings.ToLower(plain)) {
			pairs[i] = name + "=" + redacted
		}
	}
	return strings.Join(pairs, "&")
}

// isCredential guesses from a name, as Cloudflare does for headers.
func isCredential(name string) bool {
	return slices.ContainsFunc([]string{"auth", "cookie", "jwt", "key", "password", "secret", "signature", "token"},
		func(word string) bool { return strings.Contains(name, word) })
}
