package pipeline

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/pipeline/internal/spool"
	"github.com/ledgestore/ledge/internal/web"
)

// inbound is a client's body on its way to a script. A script that reads it
// gets an error in place of the last bytes unless the client's checksums hold.
// If the script passes it on unread, the store checks them instead.
type inbound struct {
	content blobstore.Content
	spool   *spool.Spool

	mu       sync.Mutex
	hasher   *checksum.Hasher // nil until the script reads
	received int64
	end      error         // io.EOF once the body has proved good
	fault    error         // what was wrong with the body
	rest     io.ReadCloser // what verify read ahead of the script
}

func (in *inbound) Read(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.rest != nil {
		return in.rest.Read(p)
	}
	return in.readChecked(p)
}

// Close does nothing: the body is the protocol's to close.
func (*inbound) Close() error { return nil }

func (in *inbound) readChecked(p []byte) (int, error) {
	if in.end != nil {
		return 0, in.end
	}
	if in.hasher == nil {
		in.hasher = checksum.NewHasher(in.content.Hash)
	}
	n, err := in.content.Body.Read(p)
	_, _ = in.hasher.Write(p[:n])
	in.received += int64(n)
	if size := in.content.Size; err == nil && size != web.UnknownLength && in.received >= size {
		// A reader that knows the length may never ask for the end.
		var extra int64
		if extra, err = io.CopyN(io.Discard, in.content.Body, 1); err == nil {
			in.received, err = in.received+extra, io.EOF
		}
	}
	if err == io.EOF { //nolint:errorlint // Only a bare EOF is a clean end.
		if err = in.check(); err == nil {
			in.end = io.EOF
			return n, io.EOF
		}
	}
	if err != nil {
		in.end, in.fault = err, err
		return 0, err
	}
	return n, nil
}

func (in *inbound) check() error {
	if size := in.content.Size; size != web.UnknownLength && in.received != size {
		return fmt.Errorf("%w: expected %d bytes", blobstore.ErrIncomplete, size)
	}
	if in.content.Verify == nil {
		return nil
	}
	return in.content.Verify(in.hasher.Digests())
}

// verify receives and checks the rest of the body, which it spools in case the
// script still wants it. It skips a body that the script has not read, unless
// always is set and the body is still there to check.
func (in *inbound) verify(always bool) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	unread, good := in.hasher == nil, in.fault == nil && errors.Is(in.end, io.EOF)
	if good || unread && (!always || in.end != nil) {
		return nil
	}
	file, err := in.spool.Write(readerFunc(in.readChecked))
	if err != nil {
		in.end = spoolError(err) // the bytes read so far are gone
		return in.end
	}
	defer file.Close()
	in.rest = file.Section(0, file.Size)
	return nil
}

// handOver returns the body for the store to read and check.
func (in *inbound) handOver() blobstore.Content {
	in.mu.Lock()
	defer in.mu.Unlock()
	content := in.content
	if in.hasher != nil { // verify has read ahead
		content.Body, content.Verify = in, nil
		return content
	}
	in.end = errBodyGone
	content.Body = readerFunc(func(p []byte) (int, error) {
		n, err := in.content.Body.Read(p)
		in.observe(n, err)
		return n, err
	})
	if verify := content.Verify; verify != nil {
		content.Verify = func(d checksum.Digests) error {
			err := verify(d)
			in.observe(0, err)
			return err
		}
	}
	return content
}

func (in *inbound) observe(n int, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.received += int64(n)
	if err != nil && err != io.EOF { //nolint:errorlint // As above.
		in.fault = err
	}
}

// faulty reports whether err is the client's doing.
func (in *inbound) faulty(err error) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.fault != nil && errors.Is(err, in.fault)
}

// finish ends all reading, and returns how much arrived and what was wrong with it.
func (in *inbound) finish() (received int64, fault error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.end == nil {
		in.end = errBodyGone
	}
	if in.rest != nil {
		_ = in.rest.Close() // a section's Close cannot fail
		in.rest = io.NopCloser(readerFunc(func([]byte) (int, error) { return 0, errBodyGone }))
	}
	return in.received, in.fault
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
