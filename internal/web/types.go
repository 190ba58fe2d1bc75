package web

import (
	"path"
	"strings"
)

const utf8Text = "; charset=utf-8"

// TypeByExtension returns the content type of a file name, or "". It does not
// ask package mime, whose answers depend on the machine.
func TypeByExtension(key string) string {
	switch extension := strings.ToLower(strings.TrimPrefix(path.Ext(key), ".")); extension {
	case "html", "htm":
		return "text/html" + utf8Text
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
