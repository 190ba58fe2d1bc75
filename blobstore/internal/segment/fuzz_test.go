package segment

import (
	"bytes"
	"testing"
)

func FuzzBlocks(f *testing.F) {
	f.Add([]byte("short"), uint16(3), uint16(2), uint64(1), uint(0))
	f.Add([]byte("0123456789"), uint16(999), uint16(PayloadBytes-1), uint64(1<<64-1), uint(8*PayloadBytes))
	f.Fuzz(func(t *testing.T, word []byte, times, skip uint16, seed uint64, bit uint) {
		data := bytes.Repeat(word[:min(len(word), 16)], int(times%2048))
		if len(data) == 0 {
			return
		}
		s := span{skip: int(skip) % PayloadBytes, length: len(data)}
		blocks := make([]byte, s.rows()*BlockBytes)
		spread(blocks, [][]byte{make([]byte, s.skip), data})
		sign(blocks, seed, 1)
		for i := range s.rows() {
			if block := blocks[i*BlockBytes:]; !intact(block, seed, int64(1+i)) || intact(block, seed, int64(2+i)) {
				t.Errorf("block %d is not bound to its row", i)
			}
		}
		flipped := bytes.Clone(blocks[:BlockBytes])
		flipped[bit/8%BlockBytes] ^= 1 << (bit % 8)
		if intact(flipped, seed, 1) {
			t.Error("a flipped bit passed")
		}
		if !bytes.Equal(gather(blocks, s), data) {
			t.Error("the bytes did not come back")
		}
	})
}

// Whatever passes as valid leads to blocks within its own run.
func FuzzExtent(f *testing.F) {
	f.Add(uint8(3), int64(1), int64(70), int64(64), int64(0), int64(1_100_000), uint64(1_099_999))
	f.Add(uint8(63), int64(1<<40-1), int64(1<<40-1), int64(1<<40-1), int64(1<<50), int64(1<<50), uint64(5))
	f.Add(uint8(0), int64(1), int64(-1<<62+1), int64(1), int64(0), int64(1), uint64(0))
	f.Fuzz(func(t *testing.T, shards uint8, row, rows, height, offset, length int64, at uint64) {
		k, e := 1+int(shards%64), Extent{Row: row, Rows: rows, Height: height, Offset: offset, Length: length}
		if !e.Valid(k) {
			return
		}
		from := int64(at % uint64(length))
		limit := min(length-from, maxChunkBytes)
		s := e.locate(k, from, limit)
		if s.shard < 0 || s.shard >= k || s.length < 1 || int64(s.length) > limit || s.row < row || s.row+int64(s.rows()) > e.End() {
			t.Errorf("byte %d of %+v in %d shards is at %+v", from, e, k, s)
		}
	})
}
