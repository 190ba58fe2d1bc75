package site

import (
	"path"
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
		if guess := typeByExtension(key); guess != "" {
			h.Set("content-type", guess)
		}
	}
}

// isAsset reports whether a key names a file that a page cannot stand in for.
func isAsset(key string) bool {
	guess := typeByExtension(key)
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

// typeByExtension does not ask package mime, whose answers depend on the machine.
func typeByExtension(key string) string {
	switch extension := strings.ToLower(strings.TrimPrefix(path.Ext(key), ".")); extension {
	case "html", "htm":
		return htmlType
	case "css", "csv", "vtt":
		return "text/" + extension + utf8Text
	case "js", "mjs", "cjs":
		return "text/javascript" + utf8Text
	case "txt", "log":
		return "text/plain" + utf8Text
	case "md":
		return "text/markdown" + utf8Text
	case "ics":
		return "text/calendar" + utf8Text
	case "json", "map":
		return "application/json"
	case "webmanifest":
		return "application/manifest+json"
	case "yaml", "yml":
		return "application/yaml"
	case "atom", "rss", "xhtml":
		return "application/" + extension + "+xml"
	case "xml", "toml", "pdf", "wasm", "zip":
		return "application/" + extension
	case "gz":
		return "application/gzip"
	case "png", "gif", "webp", "avif", "apng", "bmp", "jxl":
		return "image/" + extension
	case "jpg", "jpeg":
		return "image/jpeg"
	case "svg":
		return "image/svg+xml"
	case "ico":
		return "image/vnd.microsoft.icon"
	case "woff", "woff2", "ttf", "otf":
		return "font/" + extension
	case "mp4", "webm":
		return "video/" + extension
	case "mov":
		return "video/quicktime"
	case "m3u8":
		return "application/vnd.apple.mpegurl"
	case "ogg", "wav", "flac", "aac":
		return "audio/" + extension
	case "mp3":
		return "audio/mpeg"
	case "m4a":
		return "audio/mp4"
	}
	return ""
}
