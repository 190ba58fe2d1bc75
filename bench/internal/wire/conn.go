package wire

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	bufferBytes     = 256 << 10 // few reads for a large body, yet still in the CPU's cache when hashed
	maxRefusalBytes = 512       // of an error response that is quoted
)

// errWrongBody means that a server answered with other bytes than were stored.
var errWrongBody = errors.New("the response differs from what was stored")

// Conn is one keep-alive connection. It is not safe for concurrent use, except
// that Close interrupts Do.
type Conn struct {
	conn   net.Conn
	reader *bufio.Reader
	hash   *xxh3.Hasher

	// What would otherwise be allocated for each request.
	pieces  [2][]byte
	pending net.Buffers
}

// Dial connects to an http or https endpoint. All I/O fails after deadline.
func Dial(ctx context.Context, endpoint *url.URL, deadline time.Time) (*Conn, error) {
	dialer := &net.Dialer{Deadline: deadline}
	dial := dialer.DialContext
	if endpoint.Scheme == "https" {
		dial = (&tls.Dialer{NetDialer: dialer}).DialContext
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(endpoint.Hostname(), cmp.Or(endpoint.Port(), endpoint.Scheme)))
	if err != nil {
		return nil, err
	}
	if err := conn.SetDeadline(deadline); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &Conn{conn: conn, reader: bufio.NewReaderSize(conn, bufferBytes), hash: xxh3.New()}, nil
}

// Close closes the connection.
func (c *Conn) Close() error { return c.conn.Close() }

// Do sends r and reads its response to the end. Any status but 2xx is an
// error, and after an error the connection is spent.
func (c *Conn) Do(r *Request) error {
	if err := c.exchange(r); err != nil {
		return fmt.Errorf("%s: %w", r, err)
	}
	return nil
}

// Fetch is Do for a response that the caller will check.
func (c *Conn) Fetch(r *Request) ([]byte, error) {
	head, err := c.ask(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r, err)
	}
	body, err := io.ReadAll(head.body(c.reader))
	if err == nil && head.chunked {
		err = readFields(c.reader, &head)
	}
	return body, err
}

func (c *Conn) exchange(r *Request) error {
	head, err := c.ask(r)
	if err != nil {
		return err
	}
	got := Digest{size: head.length}
	if !r.headOnly {
		if got, err = c.digest(head); err != nil {
			return fmt.Errorf("read the body: %w", err)
		}
	}
	if r.want != nil && !r.want.admits(got) {
		return fmt.Errorf("%w (%d bytes read, %d stored)", errWrongBody, got.size, r.want.size)
	}
	return nil
}

// ask sends r, and reads the head of a response with the status that it expects.
func (c *Conn) ask(r *Request) (responseHead, error) {
	c.pieces = [2][]byte{r.head, r.body}
	c.pending = c.pieces[:]
	if _, err := c.pending.WriteTo(c.conn); err != nil {
		return responseHead{}, err
	}
	head, err := readHead(c.reader)
	if err != nil || r.absent && head.status == http.StatusNotFound || !r.absent && head.status/100 == 2 {
		return head, err
	}
	var text []byte // the status is the finding; the text is quoted as far as it arrives
	if !r.headOnly {
		text, _ = io.ReadAll(io.LimitReader(head.body(c.reader), maxRefusalBytes))
	}
	return head, fmt.Errorf("status %d: %q", head.status, text)
}

// digest consumes a body. One of known length is hashed where it lies in the
// read buffer.
func (c *Conn) digest(head responseHead) (Digest, error) {
	c.hash.Reset()
	if head.chunked {
		size, err := io.Copy(c.hash, head.body(c.reader))
		if err == nil {
			err = readFields(c.reader, &head) // the trailer
		}
		return Digest{size: size, sum: c.hash.Sum64()}, err
	}
	for left := head.length; left > 0; {
		if _, err := c.reader.Peek(1); err != nil {
			return Digest{}, err
		}
		// None of these can fail on bytes that are already buffered.
		piece, _ := c.reader.Peek(int(min(left, int64(c.reader.Buffered()))))
		_, _ = c.hash.Write(piece)
		_, _ = c.reader.Discard(len(piece))
		left -= int64(len(piece))
	}
	return Digest{size: head.length, sum: c.hash.Sum64()}, nil
}
