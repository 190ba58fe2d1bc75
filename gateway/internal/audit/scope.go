package audit

import (
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
)

// isAudited reports whether a request would change settings rather than data, or
// hand out stored secrets. A route that writes is audited unless it is listed
// here, so a new one is not forgotten.
func isAudited(r *web.Request) bool {
	t := &r.Trace
	switch {
	case t.Operation == "":
		return false
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		return t.Operation == "/backup" || t.Operation == "/buckets/*/events/*/secret"
	case t.API != web.S3API:
		return !movesData(t.Operation)
	}
	switch t.Operation {
	case "PutObjectAcl", "PutObjectRetention", "PutObjectLegalHold":
		return true
	}
	return t.Key == "" && r.Method != http.MethodPost // a batch delete or a form upload
}

// movesData takes the pattern of a route of either admin API.
func movesData(route string) bool {
	switch strings.TrimPrefix(route, inAccount) {
	case "/buckets/*/object", "/buckets/*/object/restore", "/r2/buckets/*/objects/**",
		"/storage/kv/namespaces/*/values/**", "/storage/kv/namespaces/*/bulk",
		"/storage/kv/namespaces/*/bulk/delete", "/storage/kv/namespaces/*/bulk/get",
		"/d1/database/*/query", "/d1/database/*/raw", "/d1/files", "/graphql":
		return true
	case "/scripts/*/assets", "/scripts/*/assets/*", "/workers/assets/upload", // steps towards a deploy, which is recorded
		"/workers/scripts/*/assets-upload-session", "/workers/scripts/*/domains/changeset":
		return true
	}
	return false
}

// inAccount starts most routes of Cloudflare's API.
const inAccount = "/accounts/-"
