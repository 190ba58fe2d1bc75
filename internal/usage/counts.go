// Package usage counts what each bucket does in a day, and reports it by month.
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
func (c *Counts) fields() [5]*int64 {
	return [...]*int64{&c.ClassA, &c.ClassB, &c.Free, &c.IngressBytes, &c.EgressBytes}
}

func (c Counts) plus(other Counts) Counts {
	return Counts{
		ClassA:       c.ClassA + other.ClassA,
		ClassB:       c.ClassB + other.ClassB,
		Free:         c.Free + other.Free,
		IngressBytes: c.IngressBytes + other.IngressBytes,
		EgressBytes:  c.EgressBytes + other.EgressBytes,
	}
}
