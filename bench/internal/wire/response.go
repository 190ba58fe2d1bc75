package wire

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http/httputil"
	"strconv"
)

// responseHead is all that the client needs to know of a response's head.
type responseHead struct {
	status  int
	length  int64
	chunked bool
}

func readHead(r *bufio.Reader) (responseHead, error) {
	var head responseHead
	line, err := r.ReadSlice('\n')
	if err != nil {
		return head, fmt.Errorf("read the status line: %w", err)
	}
	rest, ok := bytes.CutPrefix(line, []byte("HTTP/1.1 "))
	if ok && len(rest) > 3 {
		head.status, _ = strconv.Atoi(string(rest[:3]))
	}
	if head.status == 0 {
		return head, fmt.Errorf("not an HTTP/1.1 response: %.80q", line)
	}
	err = readFields(r, &head)
	return head, err
}

// readFields reads up to a blank line, noting the fields that frame a body.
func readFields(r *bufio.Reader, head *responseHead) error {
	for {
		line, err := r.ReadSlice('\n')
		if err != nil {
			return fmt.Errorf("read the header: %w", err)
		}
		if len(line) <= len("\r\n") {
			return nil
		}
		if value, ok := field(line, "content-length:"); ok {
			length, err := strconv.ParseUint(string(value), 10, 63)
			if err != nil {
				return fmt.Errorf("read Content-Length: %w", err)
			}
			head.length = int64(length)
		} else if value, ok := field(line, "transfer-encoding:"); ok {
			head.chunked = bytes.EqualFold(value, []byte("chunked"))
		}
	}
}

func field(line []byte, name string) (value []byte, ok bool) {
	if len(line) < len(name) || !bytes.EqualFold(line[:len(name)], []byte(name)) {
		return nil, false
	}
	return bytes.TrimSpace(line[len(name):]), true
}

func (h responseHead) body(r *bufio.Reader) io.Reader {
	if h.chunked {
		return httputil.NewChunkedReader(r)
	}
	return io.LimitReader(r, h.length)
}
