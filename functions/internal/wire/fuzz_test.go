package wire

import (
	"bytes"
	"reflect"
	"testing"
)

// messages returns one empty message of each type.
func messages() []Message {
	return []Message{
		&Body{}, &Chunk{}, &Cost{}, &Failure{}, &Footprint{}, &Line{}, &Operation{}, &Outcome{},
		&Request{}, &Response{}, &Settings{}, &Subrequest{}, &Text{}, &Ticket{}, &Trigger{},
		&Alarm{}, &Commit{}, &Fault{}, &ObjectRequest{}, &PageRun{}, &Pages{}, &Waking{},
	}
}

// FuzzFrames holds that no stream panics the decoder, and that whatever it
// accepts means the same when it is sent on.
func FuzzFrames(f *testing.F) {
	for _, m := range append(messages(), sample()) {
		var b Batch
		if err := b.Add(Respond, 1, 2, m); err != nil {
			f.Fatal(err)
		}
		f.Add(b.Bytes())
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		r := NewReader(bytes.NewReader(stream))
		for frame, err := r.Receive(); err == nil; frame, err = r.Receive() {
			again := messages()
			for i, m := range messages() {
				if Decode(frame.Payload, m) != nil {
					continue
				}
				var c codec
				m.fields(&c)
				if err := Decode(c.buf, again[i]); err != nil || !reflect.DeepEqual(m, again[i]) {
					t.Fatalf("%+v came back as %+v (%v)", m, again[i], err)
				}
			}
		}
	})
}
