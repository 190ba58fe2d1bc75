package site

import (
	"strings"

	"github.com/ledgestore/ledge/internal/web"
)

const (
	noType   = "binary/octet-stream" // S3's word for an object that was stored without one
	utf8Text = "; charset=utf-8"
	htmlType = "text/html" + utf8Text
)

// guessType leaves application/octet-stream alone: it is how an uploader says
// that a browser must not render a file.
func guessType(h *web.Header, key string) {
	if h.Get("content-type") == noType {
		if guess := web.TypeByExtension(key); guess != "" {
			h.Set("content-type", guess)
		}
	}
}

// isAsset reports whether a key names a file that a page cannot stand in for.
func isAsset(key string) bool {
	guess := web.TypeByExtension(key)
	return guess != "" && guess != htmlType
}

// isText leaves out event streams, which must not wait to be compressed.
func isText(contentType string) bool {
	name, _, _ := strings.Cut(contentType, ";")
	switch name = strings.ToLower(strings.TrimSpace(name)); name {
	case "text/event-stream":
		return false
	case "application/json", "application/xml", "application/javascript", "application/x-javascript",
		"application/x-ndjson", "application/yaml", "application/toml":
		return true
	}
	return strings.HasPrefix(name, "text/") || strings.HasSuffix(name, "+json") || strings.HasSuffix(name, "+xml")
}
