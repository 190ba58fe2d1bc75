package wire

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

func sample() *Request {
	return &Request{
		Method: "PUT", URL: "http://a.test/é", Header: web.Header{{Name: "a", Value: "\xff"}, {Name: "a"}},
		Body:   Body{Place: InServer, ID: 1 << 31, Length: web.UnknownLength, Data: []byte{0}},
		CF:     []byte("{}"),
		Entry:  Entry{Name: "Admin", Props: []byte{1}, Cloned: true},
		Bucket: &invoke.BucketEvent{Bucket: "b", Key: "k", Operation: "o", Caller: "c"},
	}
}

func TestFramesArriveWholeAndInOrder(t *testing.T) {
	const frames = 8000 // more than the socket holds
	sender, theirs, err := Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer sender.Close()
	defer theirs[0].Close()
	defer theirs[1].Close()
	receiver := NewReader(theirs[0])

	if err := sender.Send(Push, 1, 1, &Chunk{Data: make([]byte, maxPayloadBytes)}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("an oversized message gave %v", err)
	}
	for id := range uint32(frames) {
		if err := sender.Send(Fetch, 1<<40, id, sample()); err != nil {
			t.Fatal(err)
		}
	}
	for id := range uint32(frames) {
		var got Request
		f, err := receiver.Receive()
		if err = errors.Join(err, Decode(f.Payload, &got)); err != nil {
			t.Fatal(err)
		}
		if f.Kind != Fetch || f.Request != 1<<40 || f.ID != id || !reflect.DeepEqual(&got, sample()) {
			t.Fatalf("frame %d arrived as %+v with %+v", id, f, got)
		}
	}
}

func TestOversizedFrameIsRefusedFromItsHeader(t *testing.T) {
	receiver := NewReader(bytes.NewReader(slices.Repeat([]byte{0xff}, headerBytes)))
	if _, err := receiver.Receive(); !errors.Is(err, ErrMalformed) {
		t.Errorf("got %v", err)
	}
}

func TestDamagedPayloadsAreRefusedOrStayInBounds(t *testing.T) {
	var c codec
	sample().fields(&c)
	for n := range c.buf {
		if Decode(c.buf[:n], new(Request)) == nil {
			t.Errorf("accepted the first %d bytes", n)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		damaged := slices.Clone(c.buf)
		for range 3 {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		}
		var got Request
		if _ = Decode(damaged, &got); len(got.Header)+len(got.Body.Data) > 2*len(damaged) {
			t.Fatalf("%x grew into %+v", damaged, got)
		}
	}
}
