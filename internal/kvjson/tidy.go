package kvjson

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// maxItemBytes fits the largest value, as Array spells it.
const maxItemBytes = 64 << 20

// tidier turns JSON as people edit it into plain JSON: a comma before a closing
// bracket goes, and each run of spaces and comments becomes one space, since
// json.Decoder takes quadratic time over a long one. The libraries that do this
// need the whole text in memory.
type tidier struct {
	in                *bufio.Reader
	inString, escaped bool
	sinceItem         int
	err               error
}

func newTidier(r io.Reader) *tidier { return &tidier{in: bufio.NewReader(r)} }

// startItem renews the allowance of bytes.
func (t *tidier) startItem() { t.sinceItem = 0 }

func (t *tidier) Read(p []byte) (n int, _ error) {
	if t.sinceItem > maxItemBytes {
		t.err = fmt.Errorf("it is over the limit of %d bytes", maxItemBytes)
	}
	// Reading little ahead keeps the allowance close to one item's.
	for n < min(len(p), t.in.Size()) && t.err == nil {
		if p[n], t.err = t.next(); t.err == nil {
			n++
		}
	}
	if t.sinceItem += n; n > 0 {
		return n, nil
	}
	return 0, t.err
}

func (t *tidier) next() (byte, error) {
	c, err := t.in.ReadByte()
	switch {
	case err != nil:
		return 0, err
	case t.escaped:
		t.escaped = false
	case t.inString:
		t.inString, t.escaped = c != '"', c == '\\'
	case c == '"':
		t.inString = true
	case c == '/' || isSpace(c):
		if err = t.in.UnreadByte(); err == nil {
			_, err = t.peek()
		}
		return ' ', err
	case c == ',':
		if following, err := t.peek(); err != nil || following == ']' || following == '}' {
			return ' ', err
		}
	}
	return c, nil
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// peek skips spaces and comments, and returns the next byte without taking it.
func (t *tidier) peek() (byte, error) {
	for {
		c, err := t.in.ReadByte()
		switch {
		case err != nil:
			return 0, err
		case c == '/':
			if err := t.skipComment(); err != nil {
				return 0, err
			}
		case !isSpace(c):
			return c, t.in.UnreadByte()
		}
	}
}

// skipComment takes what follows a comment's first slash.
func (t *tidier) skipComment() error {
	kind, err := t.in.ReadByte()
	if err != nil || kind != '/' && kind != '*' {
		return errors.New("a / starts no comment")
	}
	for previous := byte(0); ; {
		c, err := t.in.ReadByte()
		if kind == '*' && errors.Is(err, io.EOF) {
			return errors.New("a comment is not closed")
		}
		if err != nil || kind == '/' && (c == '\n' || c == '\r') || kind == '*' && previous == '*' && c == '/' {
			return err
		}
		previous = c
	}
}
