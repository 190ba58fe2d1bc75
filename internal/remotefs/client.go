package remotefs

import (
	"errors"
	"io"
	"strings"

	"github.com/ledgestore/ledge/internal/vfs"
)

// FS is the files of a Server, reached by calling it for a new stream. It cannot
// make or lock folders: that is for the machine that has them.
type FS func() (io.ReadWriteCloser, error)

// Create implements vfs.FS.
func (dial FS) Create(name string, mode vfs.Mode) (vfs.File, error) {
	stream, err := dial()
	if err != nil {
		return nil, unreachable(err)
	}
	if _, _, err := exchange(stream, request{op: opCreate, name: name, mode: mode}, nil, nil); err != nil {
		hangUp(stream)
		return nil, err
	}
	return &writer{reader: reader{fs: dial, name: name}, stream: stream}, nil
}

// Open implements vfs.FS. For a Cached file it asks nothing, so that a small
// read takes one round trip, and it is that read which finds a file missing.
func (dial FS) Open(name string, mode vfs.Mode) (vfs.File, error) {
	f := reader{fs: dial, name: name, mode: mode}
	if mode != vfs.Cached {
		if _, err := f.Size(); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// Remove implements vfs.FS.
func (dial FS) Remove(name string) error { return dial.do(request{op: opRemove, name: name}) }

// Rename implements vfs.FS.
func (dial FS) Rename(from, to string) error {
	return dial.do(request{op: opRename, name: from, to: to})
}

// SyncDir implements vfs.FS.
func (dial FS) SyncDir(dir string) error { return dial.do(request{op: opSyncDir, name: dir}) }

// List implements vfs.FS.
func (dial FS) List(dir string) ([]string, error) {
	_, names, err := dial.call(request{op: opList, name: dir}, nil)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	return strings.Split(string(names), "/"), nil
}

// Space implements vfs.FS.
func (dial FS) Space(dir string) (vfs.Space, error) {
	r, _, err := dial.call(request{op: opSpace, name: dir}, nil)
	return r.space, err
}

// Mkdir implements vfs.FS.
func (FS) Mkdir(string) error { return errors.ErrUnsupported }

// Lock implements vfs.FS.
func (FS) Lock(string) (io.Closer, error) { return nil, errors.ErrUnsupported }

func (dial FS) do(req request) error {
	_, _, err := dial.call(req, nil)
	return err
}

func (dial FS) call(req request, into []byte) (reply, []byte, error) {
	stream, err := dial()
	if err != nil {
		return reply{}, nil, unreachable(err)
	}
	defer hangUp(stream)
	return exchange(stream, req, nil, into)
}

// exchange sends a request with its body, and returns the reply with its own.
// That must fit into the slice given, unless it is a listing.
func exchange(stream io.ReadWriter, req request, body, into []byte) (r reply, _ []byte, err error) {
	limit, n := len(into), 0
	if req.op == opList {
		limit = maxListBytes
	}
	if err = send(stream, req.encode, body); err == nil {
		n, err = receive(stream, r.decode, limit)
	}
	if n > len(into) {
		into = make([]byte, n)
	}
	if err == nil {
		_, err = io.ReadFull(stream, into[:n])
	}
	if err != nil {
		return reply{}, nil, unreachable(err)
	}
	return r, into[:n], r.err
}

// hangUp does not wait, as closing a stream may wait for the network.
func hangUp(stream io.Closer) { go func() { _ = stream.Close() }() }
