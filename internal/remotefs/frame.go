// Package remotefs carries vfs calls to another machine.
//
// A call is one request and one reply on a stream of its own, so a slow disk
// holds up nobody else. Reads name their file each time: the server keeps
// nothing for a reader, which therefore outlives a broken connection. A file
// that is being written keeps its stream, and the server keeps the file open
// for as long, because only the descriptor that wrote can vouch for a sync.
package remotefs

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/wire"
)

const (
	maxHeadBytes  = 16 << 10  // two paths, or an error that quotes them
	maxChunkBytes = 4 << 20   // of one read or write; a longer one is split
	maxListBytes  = 256 << 20 // some fifteen million shard files

	// A body up to this size is copied behind its head, to be sent as one.
	joinBytes = 32 << 10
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
	offset, length int64 // length is that of a read
}

func (r request) encode(w *wire.Writer) {
	w.Uint(uint64(r.op))
	w.Text(r.name)
	w.Text(r.to)
	w.Int(int64(r.mode))
	w.Int(r.offset)
	w.Int(r.length)
}

func (r *request) decode(in *wire.Reader) {
	r.op, r.name, r.to = op(in.Uint()), in.Text(), in.Text()
	r.mode, r.offset, r.length = vfs.Mode(in.AtMost(uint64(vfs.Direct))), in.Int(), int64(in.AtMost(maxChunkBytes))
}

type reply struct {
	err   error
	size  int64
	space vfs.Space
}

func (r reply) encode(w *wire.Writer) {
	encodeError(w, r.err)
	w.Int(r.size)
	w.Uint(r.space.Volume)
	w.Int(r.space.Free)
	w.Int(r.space.Total)
}

func (r *reply) decode(in *wire.Reader) {
	r.err, r.size = decodeError(in), in.Int()
	r.space = vfs.Space{Volume: in.Uint(), Free: in.Int(), Total: in.Int()}
}

// send writes a frame: the lengths of its head and its body, and then both.
func send(to io.Writer, head func(*wire.Writer), body []byte) error {
	frame := make(wire.Writer, 8, 128)
	head(&frame)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-8))
	binary.BigEndian.PutUint32(frame[4:], uint32(len(body)))
	if len(body) <= joinBytes {
		frame, body = append(frame, body...), nil
	}
	_, err := to.Write(frame)
	if err == nil && body != nil {
		_, err = to.Write(body)
	}
	return err
}

// receive reads a frame's head, and returns the length of the body that follows.
func receive(from io.Reader, head func(*wire.Reader), maxBodyBytes int) (int, error) {
	var lengths [8]byte
	if _, err := io.ReadFull(from, lengths[:]); err != nil {
		return 0, err
	}
	headBytes, bodyBytes := binary.BigEndian.Uint32(lengths[:]), binary.BigEndian.Uint32(lengths[4:])
	if headBytes > maxHeadBytes || int64(bodyBytes) > int64(maxBodyBytes) {
		return 0, fmt.Errorf("a frame of %d and %d bytes is too long", headBytes, bodyBytes)
	}
	fields := make([]byte, headBytes)
	if _, err := io.ReadFull(from, fields); err != nil {
		return 0, err
	}
	in := wire.NewReader(fields)
	head(&in)
	return int(bodyBytes), in.Finish()
}
