// Package compress chooses a content coding for a visitor, and keeps recent
// pages in their compressed forms.
package compress

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	brrr "github.com/molecule-man/go-brrr"
)

// Coding is a value of Content-Encoding.
type Coding string

// The codings.
const (
	Identity Coding = ""
	Brotli   Coding = "br"
	Zstd     Coding = "zstd"
	Gzip     Coding = "gzip"
)

const (
	brotliLevel     = 5       // higher ones cost far more time than they save bytes
	zstdWindowBytes = 1 << 20 // browsers refuse more than 8 MiB
)

// Negotiate returns the coding that an Accept-Encoding header weighs highest.
// Among equals it takes the one that makes text smallest.
func Negotiate(accept string) Coding {
	best, most := Identity, 0.0
	for _, coding := range [...]Coding{Brotli, Zstd, Gzip} {
		if w := weight(accept, string(coding)); w > most {
			best, most = coding, w
		}
	}
	if weight(accept, "identity") > most {
		return Identity
	}
	return best
}

// weight returns the q of name, or failing that of "*", or 0.
func weight(accept, name string) (q float64) {
	for item := range strings.SplitSeq(accept, ",") {
		coding, parameter, _ := strings.Cut(item, ";")
		switch coding = strings.TrimSpace(coding); {
		case strings.EqualFold(coding, name):
			return parseWeight(parameter)
		case coding == "*":
			q = parseWeight(parameter)
		}
	}
	return q
}

func parseWeight(parameter string) float64 {
	_, value, given := strings.Cut(parameter, "=")
	if !given {
		return 1
	}
	q, _ := strconv.ParseFloat(strings.TrimSpace(value), 64) // a malformed one accepts nothing
	return q
}

func (c Coding) encode(source io.Reader) ([]byte, error) {
	var out bytes.Buffer
	w, err := c.writer(&out)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(w, source)
	if err = errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	return bytes.Clone(out.Bytes()), nil // without spare capacity, which the cache would not count
}

func (c Coding) writer(out io.Writer) (io.WriteCloser, error) {
	switch c {
	case Brotli:
		return brrr.NewWriter(out, brotliLevel)
	case Zstd:
		return zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(zstdWindowBytes))
	default:
		return gzip.NewWriter(out), nil
	}
}
