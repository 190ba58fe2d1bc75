package setting

import (
	"bytes"
	"encoding/xml"
	"fmt"
)

// A lifecycle rule that is misread can destroy more than was meant. So no
// element of it is ignored: neither an unknown one, nor a repeated one.

// strict is embedded in an element to refuse text, and children that it does not name.
type strict struct {
	Unknown unknown `xml:",any"`
	Text    blank   `xml:",chardata"`
}

type blank struct{}

func (blank) UnmarshalText(text []byte) error {
	if text = bytes.TrimSpace(text); len(text) > 0 {
		return fmt.Errorf("the text %.64q is out of place", text)
	}
	return nil
}

type unknown struct{}

func (unknown) UnmarshalXML(_ *xml.Decoder, start xml.StartElement) error {
	return fmt.Errorf("<%.64s> is unknown, or out of place", start.Name.Local)
}

// once is an element that may be absent, but not repeated.
type once[T any] struct {
	value T
	given bool
}

func (o *once[T]) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	if o.given {
		return fmt.Errorf("<%s> is given twice", start.Name.Local)
	}
	o.given = true
	return d.DecodeElement(&o.value, &start)
}

func (o once[T]) pointer() *T {
	if !o.given {
		return nil
	}
	return &o.value
}
