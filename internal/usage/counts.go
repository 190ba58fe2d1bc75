// Package usage counts what each bucket, key, namespace and script does in a
// day, and reports it by month, with its price.
package usage

// Class is how an operation is billed, following R2.
type Class uint8

// The classes.
const (
	Free   Class = iota // deletes and aborts
	ClassA              // writes and listings
	ClassB              // reads
)

// Counts is an amount of use.
type Counts struct {
	ClassA       int64 `json:"class_a"`
	ClassB       int64 `json:"class_b"`
	Free         int64 `json:"free_operations"`
	IngressBytes int64 `json:"ingress_bytes"`
	EgressBytes  int64 `json:"egress_bytes"`

	// A bulk call counts once for each of its keys.
	KVReads   int64 `json:"kv_reads"`
	KVWrites  int64 `json:"kv_writes"`
	KVDeletes int64 `json:"kv_deletes"`
	KVLists   int64 `json:"kv_lists"`

	ScriptRequests  int64 `json:"script_requests"`
	ScriptCPUMicros int64 `json:"script_cpu_microseconds"`
}

// Operation returns the counts of one operation of a class.
func Operation(class Class) Counts {
	switch class {
	case ClassA:
		return Counts{ClassA: 1}
	case ClassB:
		return Counts{ClassB: 1}
	default:
		return Counts{Free: 1}
	}
}

// fields lists the counters. Their positions are part of the disk format.
func (c *Counts) fields() [11]*int64 {
	return [...]*int64{
		&c.ClassA, &c.ClassB, &c.Free, &c.IngressBytes, &c.EgressBytes,
		&c.KVReads, &c.KVWrites, &c.KVDeletes, &c.KVLists, &c.ScriptRequests, &c.ScriptCPUMicros,
	}
}

func (c *Counts) add(more Counts) {
	from := more.fields()
	for i, n := range c.fields() {
		*n += *from[i]
	}
}
