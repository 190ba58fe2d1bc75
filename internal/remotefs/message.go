// Package remotefs carries vfs calls to another machine.
//
// Most calls are one request and one reply. A read names its file each time:
// the server keeps nothing for a reader, which therefore outlives a broken
// connection. Small reads take turns on a few streams. A file that is being
// written has a stream of its own, and the server keeps it open for as long as
// that lasts, because only the descriptor that wrote can vouch for a sync.
package remotefs

import (
	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/wire"
)

const (
	// maxChunkBytes bounds one read or write. A longer one is split.
	maxChunkBytes = 4 << 20

	// maxHeadBytes bounds what comes before a reply's body, and keeps that aligned.
	maxHeadBytes = buffer.Alignment

	_ = uint(maxHeadBytes - 2*maxErrorBytes) // an error fits, with the numbers
)

type op uint64

const (
	opCreate op = iota + 1 // the stream then stands for the file
	opWrite
	opWriteSynced
	opSync
	opRead
	opSize
	opRemove
	opRename
	opList
	opSyncDir
	opSpace
)

type request struct {
	op             op
	name, to       string
	mode           vfs.Mode
	offset, length int64 // a write's bytes follow its request
}

func (r request) encode() []byte {
	w := make(wire.Writer, 0, 64)
	w.Uint(uint64(r.op))
	w.Text(r.name)
	w.Text(r.to)
	w.Int(int64(r.mode))
	w.Int(r.offset)
	w.Int(r.length)
	return w
}

func decodeRequest(message []byte) (r request, err error) {
	in := wire.NewReader(message)
	r.op, r.name, r.to = op(in.Uint()), in.Text(), in.Text()
	r.mode, r.offset, r.length = vfs.Mode(in.AtMost(uint64(vfs.Direct))), in.Int(), int64(in.AtMost(maxChunkBytes))
	return r, in.Finish()
}

type reply struct {
	err   error
	size  int64
	space vfs.Space
	body  []byte // what was read, or a folder's names
}

func (r reply) encode() []byte { return append(r.head(), r.body...) }

func (r reply) head() []byte {
	w := make(wire.Writer, 0, 64)
	encodeError(&w, r.err)
	w.Int(r.size)
	w.Uint(r.space.Volume)
	w.Int(r.space.Free)
	w.Int(r.space.Total)
	w.Int(int64(len(r.body)))
	return w
}

// decodeReply takes what a transport returned, and puts any failure in the reply.
func decodeReply(message []byte, err error) (r reply) {
	if err == nil {
		in := wire.NewReader(message)
		r.err, r.size = decodeError(&in), in.Int()
		r.space, r.body = vfs.Space{Volume: in.Uint(), Free: in.Int(), Total: in.Int()}, in.Bytes()
		err = in.Finish()
	}
	if err != nil {
		return reply{err: unreachable(err)}
	}
	return r
}
