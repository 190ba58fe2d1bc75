// Package formdata reads and writes multipart/form-data that is in memory.
//
// mime/multipart would copy each part, and an upload may fill most of an
// isolate's memory. Here parts share the bytes of their body.
package formdata

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/mimetype"
)

// Part is one entry of a form.
type Part struct {
	Name string
	Data []byte

	IsFile         bool
	Filename, Type string
}

// ErrTooManyEntries is the refusal of a form of either encoding.
var ErrTooManyEntries = fmt.Errorf("the form has more than %d entries", limits.FormEntries)

// Parse splits a body into its parts. Lines may end in CRLF or LF.
func Parse(body []byte, boundary string) ([]Part, error) {
	if boundary == "" {
		return nil, errors.New("the Content-Type multipart/form-data lacks its boundary parameter")
	}
	delimiter := []byte("\n--" + boundary)
	rest, closed, found := afterDelimiter(body, delimiter[1:])
	if !found { // there is a preamble
		if _, rest, closed, found = cutPart(body, delimiter); !found {
			return nil, errors.New("the multipart body does not contain its boundary")
		}
	}
	var parts []Part
	for !closed {
		if len(parts) == limits.FormEntries {
			return nil, ErrTooManyEntries
		}
		var raw []byte
		if raw, rest, closed, found = cutPart(rest, delimiter); !found {
			return nil, errors.New("the multipart body ends before its closing boundary")
		}
		part, err := parsePart(raw)
		if err != nil {
			return nil, fmt.Errorf("part %d of the multipart body: %w", len(parts)+1, err)
		}
		parts = append(parts, part)
	}
	return parts, nil
}

// cutPart splits data round the next line that is a delimiter.
func cutPart(data, delimiter []byte) (part, rest []byte, closed, found bool) {
	for at := 0; ; at += len(delimiter) {
		next := bytes.Index(data[at:], delimiter)
		if next < 0 {
			return nil, nil, false, false
		}
		at += next
		if rest, closed, found = afterDelimiter(data[at:], delimiter); found {
			return bytes.TrimSuffix(data[:at:at], []byte("\r")), rest, closed, true
		}
	}
}

// afterDelimiter returns what follows the delimiter's line, if data begins with one.
func afterDelimiter(data, delimiter []byte) (rest []byte, closed, found bool) {
	if rest, found = bytes.CutPrefix(data, delimiter); !found {
		return nil, false, false
	}
	if bytes.HasPrefix(rest, []byte("--")) {
		return nil, true, true
	}
	rest, found = bytes.CutPrefix(bytes.TrimLeft(rest, " \t\r"), []byte("\n"))
	return rest, false, found
}

func parsePart(raw []byte) (Part, error) {
	var disposition, mediaType string
	for len(raw) > 0 {
		var line []byte
		line, raw, _ = bytes.Cut(raw, []byte("\n"))
		if line = bytes.TrimSuffix(line, []byte("\r")); len(line) == 0 {
			break
		}
		switch name, value, ok := bytes.Cut(line, []byte(":")); {
		case !ok:
			return Part{}, fmt.Errorf("%.40q is not a header", line)
		case bytes.EqualFold(name, []byte("content-disposition")):
			disposition = string(value)
		case bytes.EqualFold(name, []byte("content-type")):
			mediaType = string(bytes.TrimSpace(value))
		}
	}
	name, named := mimetype.Parameter(disposition, "name")
	if mimetype.Essence(disposition) != "form-data" || !named {
		return Part{}, errors.New("it lacks a Content-Disposition of form-data with a name")
	}
	// A browser sends an empty filename for an input with no file chosen. On Cloudflare that is a string.
	filename, _ := mimetype.Parameter(disposition, "filename")
	return Part{Name: name, Data: raw, IsFile: filename != "", Filename: filename, Type: mediaType}, nil
}

// Encode joins parts into a body, and returns it with its Content-Type.
func Encode(parts []Part) (body []byte, contentType string, err error) {
	boundary := rand.Text()
	escape := strings.NewReplacer("\r", "%0D", "\n", "%0A", `"`, "%22").Replace
	var pieces [][]byte
	size := 0
	for _, p := range parts {
		if strings.HasSuffix(p.Name, `\`) || strings.HasSuffix(p.Filename, `\`) { // it would escape the closing quote
			return nil, "", errors.New("the name or filename of a form's entry cannot end with a backslash")
		}
		head := fmt.Appendf(nil, "--%s\r\nContent-Disposition: form-data; name=\"%s\"", boundary, escape(p.Name))
		if p.IsFile {
			head = fmt.Appendf(head, "; filename=\"%s\"\r\nContent-Type: %s", escape(p.Filename), cmp.Or(p.Type, "application/octet-stream"))
		}
		pieces = append(pieces, append(head, "\r\n\r\n"...), p.Data, []byte("\r\n"))
		if size += len(head) + len(p.Data); size > limits.MemoryBytes {
			return nil, "", fmt.Errorf("the form is larger than the memory limit of %d MB", limits.MemoryBytes>>20)
		}
	}
	pieces = append(pieces, []byte("--"+boundary+"--"))
	return bytes.Join(pieces, nil), "multipart/form-data; boundary=" + boundary, nil
}
