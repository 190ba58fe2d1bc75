package web

// The APIs that a request can be for.
const (
	S3API         = "s3"
	SiteAPI       = "site"
	ScriptAPI     = "script"
	AdminAPI      = "admin"
	CloudflareAPI = "cloudflare"
)

// Trace is what handlers learn of a request from its head, for metrics and logs.
// Whatever they have not learnt stays empty.
type Trace struct {
	// These become labels of metrics, so they never hold a client's text.
	API       string // "" for the port's main one
	Operation string // the name of an S3 operation, or the pattern of a route's path

	Bucket, Key     string // of an S3 request
	User, AccessKey string // once they are proved
}
