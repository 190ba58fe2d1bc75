package sized

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestABodyIsHeldToItsLength(t *testing.T) {
	mismatch, over := errors.New("mismatch"), errors.New("over")
	limit := func(size int64) error {
		if size > 3 {
			return over
		}
		return nil
	}
	for _, c := range []struct {
		body     string
		declared int64
		want     error
	}{
		{"", 0, nil}, {"abc", 3, nil}, {"abc", -1, nil},
		{"a", 0, mismatch}, {"ab", 3, mismatch}, {"abcd", 3, mismatch}, {"abcd", -1, over},
	} {
		for _, deliver := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.DataErrReader} {
			r := Reader{Body: deliver(strings.NewReader(c.body)), Declared: c.declared, Mismatch: mismatch, Limit: limit}
			if _, err := io.ReadAll(&r); !errors.Is(err, c.want) || r.Size() != int64(len(c.body)) {
				t.Errorf("%q as %d bytes: read %d, %v; want %v", c.body, c.declared, r.Size(), err, c.want)
			}
		}
	}
}
