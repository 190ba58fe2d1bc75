// Package buffer pools the byte slices that carry object data.
package buffer

import (
	"math/bits"
	"sync"
	"unsafe"
)

const (
	// Alignment is where every buffer starts, as direct I/O requires.
	Alignment = 4096

	// Sizes go up in quarters of a power of two, which wastes a fifth at most.
	stepsPerDoubling = 4
	doublings        = 12 // up to 32 MiB; anything larger is not pooled
)

// Pool recycles buffers. The zero Pool is ready for use.
type Pool struct {
	classes [doublings * stepsPerDoubling]sync.Pool
}

// Buffer is a borrowed slice. It is not zeroed.
type Buffer struct {
	B    []byte
	home *sync.Pool
}

// Get borrows a buffer of size bytes.
func (p *Pool) Get(size int) *Buffer {
	class, pages := classOf(max(1, (size+Alignment-1)/Alignment))
	if class >= len(p.classes) {
		return &Buffer{B: allocate(pages)[:size]}
	}
	b, ok := p.classes[class].Get().(*Buffer)
	if !ok {
		b = &Buffer{B: allocate(pages), home: &p.classes[class]}
	}
	b.B = b.B[:size]
	return b
}

// Release gives the buffer back. It does nothing to a nil Buffer.
func (b *Buffer) Release() {
	if b != nil && b.home != nil {
		b.home.Put(b)
	}
}

// classOf rounds a number of pages up to its size class.
func classOf(pages int) (class, rounded int) {
	shift := max(0, bits.Len(uint(pages-1))-3)
	steps := (pages-1)>>shift + 1
	return shift*stepsPerDoubling + steps - 1, steps << shift
}

func allocate(pages int) []byte {
	size := pages * Alignment
	b := make([]byte, size)
	if misalignment(b) != 0 { // Go aligns these sizes today, but does not promise to
		b = make([]byte, size+Alignment)
		b = b[(Alignment-misalignment(b))%Alignment:]
	}
	return b[:size:size]
}

func misalignment(b []byte) int {
	return int(uintptr(unsafe.Pointer(unsafe.SliceData(b))) % Alignment) //nolint:gosec // Only the address is read.
}
