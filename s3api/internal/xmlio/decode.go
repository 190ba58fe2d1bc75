package xmlio

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxDepth    = 16      // S3's deepest document has 6 levels
	maxElements = 100_000 // 10,000 parts, each with every field
)

// Decode parses a document whose root element is root into v. It accepts a
// byte order mark and any namespace. The caller bounds the size of data.
func Decode(data []byte, root string, v any) error {
	source := xml.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	source.CharsetReader = alreadyUTF8
	d := xml.NewTokenDecoder(&bounded{source: source})

	start, err := nextElement(d)
	switch {
	case errors.Is(err, io.EOF):
		return fmt.Errorf("there is no <%s> element", root)
	case err != nil:
		return err
	case start.Name.Local != root:
		return fmt.Errorf("the root element must be <%s>", root)
	}
	if err := d.DecodeElement(v, &start); err != nil {
		return err
	}
	if _, err := nextElement(d); !errors.Is(err, io.EOF) {
		return fmt.Errorf("something follows </%s>", root)
	}
	return nil
}

// nextElement skips what may surround the root: space, comments, declarations.
func nextElement(d *xml.Decoder) (xml.StartElement, error) {
	for {
		token, err := d.Token()
		if err != nil {
			return xml.StartElement{}, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			return t, nil
		case xml.CharData:
			if len(bytes.TrimSpace(t)) > 0 {
				return xml.StartElement{}, errors.New("there is text outside the root element")
			}
		}
	}
}

// alreadyUTF8 accepts the encodings that are UTF-8 once the byte order mark
// has been obeyed.
func alreadyUTF8(charset string, input io.Reader) (io.Reader, error) {
	switch strings.ToLower(charset) {
	case "utf8", "utf-16", "us-ascii":
		return input, nil
	default:
		return nil, errors.New("only UTF-8 and UTF-16 are read")
	}
}

// bounded passes tokens on until the document is too deep or too long.
type bounded struct {
	source          *xml.Decoder
	depth, elements int
}

func (b *bounded) Token() (xml.Token, error) {
	token, err := b.source.RawToken()
	switch token.(type) {
	case xml.StartElement:
		b.depth++
		b.elements++
	case xml.EndElement:
		b.depth--
	}
	switch {
	case b.depth > maxDepth:
		return nil, fmt.Errorf("elements are nested more than %d deep", maxDepth)
	case b.elements > maxElements:
		return nil, fmt.Errorf("there are more than %d elements", maxElements)
	}
	return token, err
}
