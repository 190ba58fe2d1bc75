package kvstore

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"math/bits"
)

const courseBytes = 6 * 8

type track struct {
	counter, course string
	at              int64
}

// Track folds whatever t does to a counter, by Add or Delete, into the Course
// under another key, as having happened at a time since that course began.
// Like Add, it never conflicts.
func (t *Txn) Track(counter, course string, at int64) {
	t.account(counter, nil)
	t.account(course, nil)
	t.tracks = append(t.tracks, track{counter, course, at})
}

// Course is how a counter that is never negative moved during a period.
type Course struct {
	Opening, Peak, Closing int64

	changed   int64  // when it took its closing value
	high, low uint64 // its integral until then
}

// Steady returns the course of a counter that did not move.
func Steady(value int64) Course { return Course{Opening: value, Peak: value, Closing: value} }

// DecodeCourse decodes a value that Track wrote.
func DecodeCourse(value []byte) (Course, error) {
	if len(value) != courseBytes {
		return Course{}, fmt.Errorf("a counter's course has %d bytes, not %d", courseBytes, len(value))
	}
	word := func(i int) uint64 { return binary.BigEndian.Uint64(value[8*i:]) }
	return Course{int64(word(0)), int64(word(1)), int64(word(2)), int64(word(3)), word(4), word(5)}, nil
}

// Integral returns the counter multiplied by time, from the period's start until end.
func (c Course) Integral(end int64) *big.Int {
	c.move(c.Closing, end)
	sum := new(big.Int).SetUint64(c.high)
	return sum.Lsh(sum, 64).Add(sum, new(big.Int).SetUint64(c.low))
}

// move never goes back in time: commits may land in another order than they read the clock.
func (c *Course) move(value, at int64) {
	at = max(at, c.changed)
	high, low := bits.Mul64(uint64(max(c.Closing, 0)), uint64(at-c.changed))
	low, carry := bits.Add64(c.low, low, 0)
	c.high, c.low = c.high+high+carry, low
	c.Peak, c.Closing, c.changed = max(c.Peak, value), value, at
}

func (c Course) encode() []byte {
	value := make([]byte, 0, courseBytes)
	for _, word := range [...]uint64{uint64(c.Opening), uint64(c.Peak), uint64(c.Closing), uint64(c.changed), c.high, c.low} {
		value = binary.BigEndian.AppendUint64(value, word)
	}
	return value
}

// tracking is a track whose transaction is about to be applied.
type tracking struct {
	track
	before int64
	soFar  Course
}

func (b *batch) beginTrack(t track) (tracking, error) {
	counter, err := b.slot(t.counter)
	if err != nil {
		return tracking{}, err
	}
	course, err := b.slot(t.course)
	if err != nil {
		return tracking{}, err
	}
	before := Counter(counter.after.Value)
	soFar := Steady(before)
	if course.after.Revision != 0 {
		soFar, err = DecodeCourse(course.after.Value)
	}
	return tracking{t, before, soFar}, err
}

func (b *batch) endTrack(t tracking) {
	if now := Counter(b.slots[t.counter].after.Value); now != t.before {
		t.soFar.move(now, t.at)
		b.mutate(b.slots[t.course], mutation{action: put, value: t.soFar.encode()})
	}
}
