// Package website holds the settings that make a bucket a site.
package website

// Config says how a bucket is served as a site.
type Config struct {
	IndexDocument string `json:"index_document"`
	ErrorDocument string `json:"error_document,omitempty"`
}
