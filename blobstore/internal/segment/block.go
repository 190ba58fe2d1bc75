package segment

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/ledgestore/ledge/internal/drive"
)

// seed returns what binds a block to one shard of one segment of this store.
// Adding the row to it binds the block to its place.
func (s *Store) seed(l Layout, shard int) uint64 {
	var place [16]byte
	binary.BigEndian.PutUint64(place[:], l.ID)
	binary.BigEndian.PutUint64(place[8:], uint64(shard))
	return xxh3.HashSeed(place[:], s.storeSeed)
}

// sign sets the checksums of consecutive blocks, the first of which is at row.
func sign(blocks []byte, seed uint64, row int64) {
	for ; len(blocks) > 0; blocks, row = blocks[BlockBytes:], row+1 {
		binary.BigEndian.PutUint64(blocks[PayloadBytes:], xxh3.HashSeed(blocks[:PayloadBytes], seed+uint64(row)))
	}
}

func intact(block []byte, seed uint64, row int64) bool {
	return binary.BigEndian.Uint64(block[PayloadBytes:]) == xxh3.HashSeed(block[:PayloadBytes], seed+uint64(row))
}

// header fills block with row 0 of a shard: a line that lets the file be
// understood without the index.
func (s *Store) header(block []byte, l Layout, shard int) {
	clear(block)
	copy(block, fmt.Sprintf(
		`{"ledge":"segment","format":%d,"store":%q,"segment":%d,"shard":%d,"codec":%d,"k":%d,"m":%d,"block":%d}`+"\n",
		drive.Format, s.drives.Store(), l.ID, shard, Codec, l.K, l.M(), BlockBytes))
	sign(block, s.seed(l, shard), 0)
}

// spread copies chunks into the payloads of blocks, and zeroes what is left.
func spread(blocks []byte, chunks [][]byte) {
	at := 0 // within blocks[:PayloadBytes]
	for _, chunk := range chunks {
		for len(chunk) > 0 {
			n := copy(blocks[at:PayloadBytes], chunk)
			if chunk, at = chunk[n:], at+n; at == PayloadBytes {
				blocks, at = blocks[BlockBytes:], 0
			}
		}
	}
	clear(blocks[at:])
}

// gather closes the gaps that checksums leave in a span, in place.
func gather(blocks []byte, s span) []byte {
	end := PayloadBytes
	for from := BlockBytes; from < len(blocks); from += BlockBytes {
		end += copy(blocks[end:], blocks[from:from+min(PayloadBytes, s.skip+s.length-end)])
	}
	return blocks[s.skip : s.skip+s.length]
}
