package audit

import (
	"bytes"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"
)

const (
	maxExcerptBytes = 64 << 10 // of a body, to look for its public fields
	maxTextBytes    = 1200     // of a target or a detail; a bucket and a key fit
)

// publicFields names the fields of a route's JSON that say what was changed and
// can hold no secret. A dot leads into an object. Nothing else of a body is ever recorded.
func publicFields(route string) []string {
	switch strings.TrimPrefix(route, inAccount) {
	case "/keys", "/keys/*":
		return []string{"user", "access_key", "buckets", "namespaces", "read_only", "expires"}
	case "/buckets", "/r2/buckets", "/d1/database", "/hyperdrive/configs", "/workers/scripts/*/secrets":
		return []string{"name"}
	case "/storage/kv/namespaces", "/storage/kv/namespaces/*":
		return []string{"title"}
	case "/buckets/*/public":
		return []string{"public"}
	case "/buckets/*/versioning", "/r2/buckets/*/domains/managed", "/workers/scripts/*/subdomain":
		return []string{"enabled"}
	case "/buckets/*/site", "/buckets/*/fallback":
		return []string{"enabled", "index_document", "error_document", "single_page"}
	case "/buckets/*/quota":
		return []string{"max_bytes", "max_objects"}
	case "/buckets/*/script":
		return []string{"script", "anonymous"}
	case "/buckets/*/object/share":
		return []string{"expires"}
	case "/domains/*", "/routes":
		return []string{"pattern", "bucket", "script"}
	case "/scripts/*/deployments":
		return []string{"version"}
	case "/scripts/*/crons":
		return []string{"crons"}
	case "/buckets/*/events": // a webhook's URL may hold a token
		return []string{"id", "script", "events", "prefix", "suffix"}
	case "/buckets/*/import":
		return []string{"source.bucket", "source.prefix"}
	case "/drives", "/drives/retire", "/heal":
		return []string{"path", "replace"}
	}
	return nil
}

// publicParameters returns those of a query that name what is changed. Others may be signatures.
func publicParameters(query string) map[string]string {
	details := map[string]string{}
	parameters, _ := url.ParseQuery(query) // its handler refuses a bad one
	for _, name := range []string{"key", "pattern", "script", "version", "versionId"} {
		if value := parameters.Get(name); value != "" {
			details[name] = clip(value)
		}
	}
	return details
}

// addFields copies fields of a JSON object, whose names match in any case as they do for its handler.
func addFields(details map[string]string, fields []string, parent string, body []byte) {
	var object map[string]json.RawMessage
	if fields == nil || json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &object) != nil {
		return
	}
	for name, value := range object {
		name = parent + strings.ToLower(name)
		if slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(field, name+".") }) {
			addFields(details, fields, name+".", value)
		} else if slices.Contains(fields, name) {
			var text string
			if json.Unmarshal(value, &text) != nil {
				text = string(value)
			}
			details[name] = clip(text)
		}
	}
}

func clip(text string) string { return text[:min(len(text), maxTextBytes)] }

// excerpt keeps the start of a body as its handler reads it.
type excerpt struct {
	io.ReadCloser
	seen []byte
}

func (e *excerpt) Read(p []byte) (int, error) {
	n, err := e.ReadCloser.Read(p)
	e.seen = append(e.seen, p[:min(n, maxExcerptBytes-len(e.seen))]...)
	return n, err
}
