// Package segment reads and writes the erasure-coded files that hold bytes.
//
// A segment is k+m shard files on as many drives. Each is a column of 4 KiB
// blocks, and the blocks at one offset form a row, which is one Reed-Solomon
// codeword. Every block ends in a checksum bound to its position, so a row can
// be checked and repaired with no knowledge of what it holds. Row 0 is headers.
//
// Bytes are laid down in stripes: a stripe of h rows fills h blocks of shard 0,
// then h of shard 1, and so on. Neighbouring bytes are thus neighbours on one
// drive, and a small read is one call that decodes nothing.
package segment

import (
	"fmt"

	"github.com/ledgestore/ledge/internal/drive"
)

// The sizes of a block.
const (
	BlockBytes   = 4096
	PayloadBytes = BlockBytes - sumBytes

	sumBytes = 8

	// stripeBlocks is about how many data blocks a streamed stripe has: 1 MiB.
	stripeBlocks = 256
)

// Codec names the code of every segment so far: Reed-Solomon over GF(2^8) with
// the systematic Vandermonde matrix. Another matrix would decode to garbage.
const Codec = 1

// Layout says where a segment's shards are.
type Layout struct {
	ID     uint64
	K      int        // data shards; the rest are parity
	Drives []drive.ID // by shard
}

// M returns the number of parity shards.
func (l Layout) M() int { return len(l.Drives) - l.K }

// StripeBytes returns the payload of a full streamed stripe.
func (l Layout) StripeBytes() int { return l.K * l.stripeRows() * PayloadBytes }

func (l Layout) stripeRows() int { return max(1, stripeBlocks/l.K) }

// rowsFor returns the rows that size bytes fill.
func (l Layout) rowsFor(size int) int { return (size + l.K*PayloadBytes - 1) / (l.K * PayloadBytes) }

func (l Layout) name() string { return fileName(l.ID) }

// fileName is the same on every drive, which holds one shard of a segment at most.
func fileName(segment uint64) string { return fmt.Sprintf("%s/%016x", drive.SegmentsDir, segment) }

// Extent locates a blob within a run of stripes that were written together.
type Extent struct {
	Row    int64 // where the run starts
	Rows   int64 // in the run
	Height int64 // rows in each stripe; the last may have fewer
	Offset int64 // of the blob in the run's payload
	Length int64
}

// End returns the row after the extent's run.
func (e Extent) End() int64 { return e.Row + e.Rows }

// Valid reports whether the extent fits its run in a segment of k data shards.
func (e Extent) Valid(k int) bool {
	const maxRows = 1 << 40 // far beyond any disk, and safe to multiply
	capacity := e.Rows * int64(k) * PayloadBytes
	return e.Row > 0 && e.Row < maxRows && e.Rows > 0 && e.Rows < maxRows && e.Height > 0 && e.Height < maxRows &&
		e.Offset >= 0 && e.Length > 0 && e.Length <= capacity && e.Offset <= capacity-e.Length
}

// span is bytes that are consecutive in one shard.
type span struct {
	shard  int
	row    int64
	skip   int // payload bytes before them in the first block
	length int
}

func (s span) rows() int { return (s.skip + s.length + PayloadBytes - 1) / PayloadBytes }

// locate returns the span that starts at offset in the blob, up to limit bytes long.
func (e Extent) locate(k int, offset, limit int64) span {
	position, full := e.Offset+offset, int64(k)*e.Height*PayloadBytes
	top := position / full * e.Height
	column := min(e.Height, e.Rows-top) * PayloadBytes
	inStripe := position % full
	inColumn := inStripe % column
	return span{
		shard:  int(inStripe / column),
		row:    e.Row + top + inColumn/PayloadBytes,
		skip:   int(inColumn % PayloadBytes),
		length: int(min(limit, column-inColumn)),
	}
}
