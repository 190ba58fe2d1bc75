package workload

import (
	"crypto/rand"
	"fmt"
)

const (
	// Each object is a window on one random buffer, a little further along than
	// the last. So objects cost no memory, a server that mixes two up is caught,
	// and one that compresses or deduplicates blocks gains nothing.
	windowStep = 8
	windows    = 1 << 20
)

// objects is an endless, numbered series of objects of one size.
type objects struct {
	size   int
	random []byte
}

func newObjects(size int) objects {
	random := make([]byte, size+windows*windowStep)
	_, _ = rand.Read(random) // never fails
	return objects{size: size, random: random}
}

// key scatters consecutive numbers, since appending in order is an index's best case.
func (objects) key(n int) string {
	const odd = 0x9e3779b97f4a7c15 // so that the product is distinct for each n
	return fmt.Sprintf("%016x", uint64(n)*odd)
}

func (o objects) content(n int) []byte {
	return o.random[n%windows*windowStep:][:o.size]
}
