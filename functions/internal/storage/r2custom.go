package storage

import (
	"encoding/base64"
	"fmt"
	"mime"
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
)

// Custom metadata is S3's user metadata. But a script may use any text, and S3
// has only headers, whose names have no case. So a value that is not plain ASCII
// is stored as RFC 2047 spells it, and a name in lower case with percent escapes.
// One more header then holds the script's own spellings, as a query string.
const (
	customPrefix    = "x-amz-meta-"
	spellingsHeader = "x-ledge-meta-names"
)

func customHeaders(custom [][2]string) (header web.Header, spellings string, err error) {
	size := 0
	for _, pair := range custom {
		size += max(len(pair[0]), 1) + len(pair[1])
	}
	if size > pipeline.MaxMetadataBytes {
		return nil, "", fmt.Errorf("%w: customMetadata may take %d bytes, not %d", pipeline.ErrMetadataTooLarge, pipeline.MaxMetadataBytes, size)
	}
	changed, taken := url.Values{}, map[string]bool{}
	for _, pair := range custom {
		name := headerName(pair[0])
		for taken[name] { // by a name that differs only in case
			name += "-"
		}
		if taken[name] = true; name != pair[0] {
			changed.Set(name, pair[0])
		}
		header.Add(customPrefix+name, headerValue(pair[1]))
	}
	return header, changed.Encode(), nil
}

func headerName(name string) string {
	if !wire.IsToken(name) {
		name = url.QueryEscape(name)
	}
	return strings.ToLower(name)
}

func headerValue(text string) string {
	unsafe := strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' })
	if unsafe || strings.Contains(text, "=?") || strings.TrimSpace(text) != text {
		return "=?UTF-8?B?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
	}
	return text
}

func customMetadata(header web.Header) (custom [][2]string) {
	spellings, _ := url.ParseQuery(header.Get(spellingsHeader)) // only customHeaders writes it
	for _, f := range header {
		name, ok := strings.CutPrefix(f.Name, customPrefix)
		if !ok {
			continue
		}
		if spellings.Has(name) {
			name = spellings.Get(name)
		}
		value, err := new(mime.WordDecoder).DecodeHeader(f.Value)
		if err != nil {
			value = f.Value // in a character set that we do not know
		}
		custom = append(custom, [2]string{name, value})
	}
	return custom
}
