package buffer

import "testing"

func TestBuffersAreAlignedAndWasteLittle(t *testing.T) {
	var pool Pool
	for size := 1; size < 80<<20; size += size/7 + 1 {
		b := pool.Get(size)
		if len(b.B) != size || misalignment(b.B) != 0 || cap(b.B) > size+size/4+Alignment {
			t.Fatalf("Get(%d): len %d, cap %d, misaligned by %d", size, len(b.B), cap(b.B), misalignment(b.B))
		}
		b.Release()
	}
}
