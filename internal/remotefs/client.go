package remotefs

import (
	"errors"
	"io"
	"strings"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/vfs"
)

// FS is the files of a Server. It cannot make or lock folders: that is for the
// machine that has them.
type FS struct {
	Call func(request, room []byte) ([]byte, error) // reaches the server's Answer; the reply may be put in room
	Dial func() (io.ReadWriteCloser, error)         // reaches its Serve; Close must not wait

	buffers buffer.Pool
	lanes   lanes
}

// Create implements vfs.FS.
func (c *FS) Create(name string, mode vfs.Mode) (vfs.File, error) {
	stream, err := c.Dial()
	if err != nil {
		return nil, unreachable(err)
	}
	f := &writer{reader: reader{fs: c, name: name}, stream: stream}
	if err := f.call(request{op: opCreate, name: name, mode: mode}, nil); err != nil {
		_ = f.Close() // nothing was written
		return nil, err
	}
	return f, nil
}

// Open implements vfs.FS. For a Cached file it asks nothing, so that a small
// read takes one round trip, and it is that read which finds a file missing.
func (c *FS) Open(name string, mode vfs.Mode) (vfs.File, error) {
	f := reader{fs: c, name: name, mode: mode}
	if mode != vfs.Cached {
		if _, err := f.Size(); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// Remove implements vfs.FS.
func (c *FS) Remove(name string) error { return c.ask(request{op: opRemove, name: name}).err }

// Rename implements vfs.FS.
func (c *FS) Rename(from, to string) error {
	return c.ask(request{op: opRename, name: from, to: to}).err
}

// SyncDir implements vfs.FS.
func (c *FS) SyncDir(dir string) error { return c.ask(request{op: opSyncDir, name: dir}).err }

// List implements vfs.FS.
func (c *FS) List(dir string) ([]string, error) {
	r := c.ask(request{op: opList, name: dir})
	if r.err != nil || len(r.body) == 0 {
		return nil, r.err
	}
	return strings.Split(string(r.body), "/"), nil
}

// Space implements vfs.FS.
func (c *FS) Space(dir string) (vfs.Space, error) {
	r := c.ask(request{op: opSpace, name: dir})
	return r.space, r.err
}

// Mkdir implements vfs.FS.
func (*FS) Mkdir(string) error { return errors.ErrUnsupported }

// Lock implements vfs.FS.
func (*FS) Lock(string) (io.Closer, error) { return nil, errors.ErrUnsupported }

func (c *FS) ask(req request) reply { return decodeReply(c.Call(req.encode(), nil)) }
