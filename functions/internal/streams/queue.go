package streams

import "github.com/dop251/goja"

// shift removes the first item of a list, and lets go of it.
func shift[T any](list *[]T) T {
	var zero T
	first := (*list)[0]
	(*list)[0], *list = zero, (*list)[1:]
	return first
}

// queue is chunks and their total size.
type queue struct {
	entries []entry
	total   float64
}

type entry struct {
	chunk goja.Value
	size  float64
}

func (q *queue) push(chunk goja.Value, size float64) {
	q.entries, q.total = append(q.entries, entry{chunk, size}), q.total+size
}

func (q *queue) pop() goja.Value {
	first := shift(&q.entries)
	q.total = max(0, q.total-first.size) // rounding can take it below zero
	return first.chunk
}
