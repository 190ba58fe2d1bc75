package journal

import (
	"bytes"
	"errors"
	"log/slog"
	"slices"
	"testing"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func FuzzFrame(f *testing.F) {
	f.Add([]byte("payload"), uint64(1), uint64(2), uint(0))
	f.Add(bytes.Repeat([]byte{0xff}, sectorBytes-headerBytes), uint64(0), uint64(0), uint(8*lengthAt))
	f.Fuzz(func(t *testing.T, payload []byte, seed, number uint64, bit uint) {
		if inner, ok := decodeFrame(payload, seed); ok && headerBytes+len(inner) > len(payload) {
			t.Errorf("%d bytes hold a payload of %d", len(payload), len(inner))
		}
		frame := make([]byte, frameSize(len(payload)))
		encodeFrame(frame, seed, number, payload)
		peeked, _, _ := peekFrame(frame)
		if got, ok := decodeFrame(frame, seed); !ok || peeked != number || !bytes.Equal(got, payload) {
			t.Errorf("came back as record %d, %x, %t", peeked, got, ok)
		}
		frame[bit/8%uint(headerBytes+len(payload))] ^= 1 << (bit % 8)
		if _, ok := decodeFrame(frame, seed); ok {
			t.Error("a flipped bit passed")
		}
	})
}

// replayed is a State that keeps the records that it is given.
type replayed [][]byte

func (r *replayed) Reset() error {
	*r = nil
	return nil
}

func (r *replayed) Load([]byte) error { return errors.New("no snapshot was written") }

func (r *replayed) Apply(_ uint64, payload []byte) error {
	*r = append(*r, bytes.Clone(payload))
	return nil
}

// Damage to one mirror loses nothing. Damage to both may cut the tail short or
// refuse the start, and never yields a wrong record.
func FuzzRecovery(f *testing.F) {
	f.Add([]byte("junk"), uint16(0), false, false)
	f.Add([]byte("junk"), uint16(sectorBytes+lengthAt), false, true)
	f.Add([]byte{}, uint16(2*sectorBytes+1), true, true)
	records := [][]byte{[]byte("first"), bytes.Repeat([]byte("second"), 1000), {}, []byte("last")}
	f.Fuzz(func(t *testing.T, junk []byte, at uint16, truncate, both bool) {
		must := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		sim, log := simfs.New(), slog.New(slog.DiscardHandler)
		drives, err := drive.Open(drive.Config{FS: sim, DataDir: "/data", Paths: []string{"/a", "/b", "/c"}, Parity: 1, Log: log, Manual: true})
		must(err)
		defer func() { must(drives.Close()) }()
		j, err := Open(drives, log)
		must(err)
		for _, r := range records {
			must(j.Append(r))
		}
		for i, id := range j.tail.On {
			if name := drives.Drive(id).Path + "/" + j.tail.name(); i == 0 || both {
				data, err := vfs.ReadFile(sim, name, 1<<20)
				must(err)
				start := int(at) % len(data)
				if end := start + copy(data[start:], junk); truncate {
					data = data[:end]
				}
				must(vfs.WriteFile(sim, name, data))
			}
		}

		var got replayed
		if j, err = Open(drives, log); both && errors.Is(err, drive.ErrCorrupt) {
			return
		}
		must(err)
		must(j.Replay(&got))
		if len(got) > len(records) || !slices.EqualFunc(got, records[:len(got)], bytes.Equal) || !both && len(got) < len(records) {
			t.Errorf("recovered %.20q", got)
		}
	})
}
