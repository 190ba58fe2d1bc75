package pipeline

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
)

// absent stands for an end of a range that was left out.
const absent = -1

// parseRange reads "bytes=FIRST-LAST", where one of the two may be absent.
func parseRange(header string) (first, last int64, ok bool) {
	unit, spec, _ := strings.Cut(header, "=")
	left, right, dashed := strings.Cut(spec, "-")
	first, firstOK := parsePosition(left)
	last, lastOK := parsePosition(right)
	ordered := last == absent && first != absent || last != absent && first <= last
	return first, last, strings.EqualFold(unit, "bytes") && dashed && firstOK && lastOK && ordered
}

func parsePosition(text string) (int64, bool) {
	if text = strings.TrimSpace(text); text == "" {
		return absent, true
	}
	n, err := strconv.ParseUint(text, 10, 63)
	if errors.Is(err, strconv.ErrRange) && strings.Trim(text, "0123456789") == "" {
		return math.MaxInt64, true
	}
	return int64(n), err == nil
}

// selection is the part of a body that a read asks for.
type selection struct {
	blobstore.Range
	partial bool         // a range was applied, even if it covers everything
	sum     checksum.Sum // of the part, if one was asked for by its number
}

// selectRange applies a Range header to size bytes. Like S3, it ignores a
// header that is malformed or that lists several ranges.
func selectRange(header string, size int64) (selection, error) {
	first, last, ok := parseRange(header)
	switch {
	case !ok:
		return selection{Range: blobstore.Range{Length: size}}, nil
	case first == absent:
		first, last = max(size-last, 0), size-1
	case last == absent || last >= size:
		last = size - 1
	}
	if first >= size {
		return selection{}, &RangeError{Size: size}
	}
	return selection{Range: blobstore.Range{Offset: first, Length: last - first + 1}, partial: true}, nil
}

// Select applies a Range header to size bytes, as a GET does.
func Select(header string, size int64) (blobstore.Range, error) {
	selected, err := selectRange(header, size)
	return selected.Range, err
}

// SelectRange applies a Range header to size bytes that are no object's. It
// returns the part and its Content-Range, which is "" if the header is to be ignored.
func SelectRange(header string, size int64) (_ blobstore.Range, contentRange string, _ error) {
	s, err := selectRange(header, size)
	if s.partial {
		contentRange = s.contentRange(size)
	}
	return s.Range, contentRange, err
}

// copyRangeLength returns the length of a part copy's range, which unlike a
// read's must give both of its ends.
func copyRangeLength(header string) (int64, error) {
	first, last, ok := parseRange(header)
	if !ok || first == absent || last == absent {
		return 0, fmt.Errorf("%w: the range of a copy must be written bytes=FIRST-LAST", ErrInvalidArgument)
	}
	return min(last-first, math.MaxInt64-1) + 1, nil
}

func (s selection) contentRange(size int64) string {
	text := strconv.AppendInt(append(make([]byte, 0, 64), "bytes "...), s.Offset, 10)
	text = strconv.AppendInt(append(text, '-'), s.Offset+s.Length-1, 10)
	return string(strconv.AppendInt(append(text, '/'), size, 10))
}
