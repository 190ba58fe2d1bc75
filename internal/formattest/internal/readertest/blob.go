package readertest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io/fs"

	"github.com/zeebo/xxh3"
)

const blockBytes, payloadBytes = 4096, 4088

func (s *Store) blob(id uint64) ([]piece, error) {
	if id == 0 {
		return nil, nil
	}
	in := s.value("l" + u64(id))
	_, segmentID := in.uint(), in.uint()
	if segmentID == 0 {
		return s.joined(in)
	}
	row, rows, height, offset, length := in.uint(), in.uint(), in.uint(), in.uint(), in.uint()
	seg, err := s.segment(segmentID)
	if err := cmp.Or(err, in.end()); err != nil {
		return nil, err
	}
	if member := s.value("x" + u64(segmentID) + u64(id)); member.uint() != row+rows {
		return nil, fmt.Errorf("segment %x does not list blob %x", segmentID, id)
	}
	var run []byte
	for top := uint64(0); top < rows; top += height {
		stripe, err := seg.stripe(row+top, min(height, rows-top))
		if err != nil {
			return nil, err
		}
		run = append(run, stripe...)
	}
	return []piece{{bytes: run[offset : offset+length]}}, nil
}

func (s *Store) joined(in *fields) (pieces []piece, err error) {
	for range in.uint() {
		id, size, number, _ := in.uint(), in.uint(), in.uint(), in.bytes()
		part, err := s.blob(id)
		if err != nil {
			return nil, err
		}
		for _, p := range part {
			pieces = append(pieces, piece{number, p.bytes[:size]})
		}
	}
	return pieces, in.end()
}

type segment struct {
	k      int
	coding matrix
	shards []shard
}

type shard struct {
	file []byte // empty if it is lost
	seed uint64
}

func (s *Store) segment(id uint64) (*segment, error) {
	in := s.value("s" + u64(id))
	_, codec, _, _, k, n := in.uint(), in.uint(), in.uint(), in.uint(), in.uint(), in.uint()
	if codec != 1 {
		return nil, fmt.Errorf("segment %x has codec %d", id, codec)
	}
	seg := &segment{k: int(k), coding: codingMatrix(int(k), int(n))}
	for i := range n {
		sh := shard{seed: xxh3.HashStringSeed(u64(id)+u64(i), xxh3.HashString(s.id))}
		if d := s.drives[in.uint()]; d != nil {
			sh.file, _ = fs.ReadFile(d, fmt.Sprintf("segments/%016x", id)) // parity stands in for it
		}
		want := fmt.Appendf(nil, `{"ledge":"segment","format":1,"store":%q,"segment":%d,"shard":%d,"codec":1,"k":%d,"m":%d,"block":4096}`+"\n",
			s.id, id, i, k, n-k)
		if header := sh.payload(0); header != nil && !bytes.Equal(bytes.TrimRight(header, "\x00"), want) {
			return nil, fmt.Errorf("shard %d of segment %x has the header %.200q", i, id, header)
		}
		seg.shards = append(seg.shards, sh)
	}
	return seg, in.end()
}

// payload returns nil for a block that is missing or damaged.
func (sh shard) payload(row uint64) []byte {
	if uint64(len(sh.file)) < (row+1)*blockBytes {
		return nil
	}
	block := sh.file[row*blockBytes:]
	if binary.BigEndian.Uint64(block[payloadBytes:]) != xxh3.HashSeed(block[:payloadBytes], sh.seed+row) {
		return nil
	}
	return block[:payloadBytes]
}

func (seg *segment) stripe(first, height uint64) ([]byte, error) {
	columns := make([][]byte, seg.k)
	for row := first; row < first+height; row++ {
		data, err := seg.row(row)
		if err != nil {
			return nil, err
		}
		for i := range columns {
			columns[i] = append(columns[i], data[i]...)
		}
	}
	return bytes.Join(columns, nil), nil
}

// row returns the k data payloads of a row, from its first k good blocks.
func (seg *segment) row(row uint64) (matrix, error) {
	var coding, good matrix
	for i, sh := range seg.shards {
		if payload := sh.payload(row); payload != nil {
			coding, good = append(coding, seg.coding[i]), append(good, payload)
		}
		if len(good) == seg.k && i < seg.k {
			return good, nil
		}
		if len(good) == seg.k {
			return coding.inverse().times(good), nil
		}
	}
	return nil, fmt.Errorf("row %d has %d good blocks and needs %d", row, len(good), seg.k)
}
