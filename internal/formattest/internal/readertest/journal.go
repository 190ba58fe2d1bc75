package readertest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"

	"github.com/zeebo/xxh3"
)

type manifest struct {
	Files []journalFile
	Tail  journalFile
}

type journalFile struct {
	Epoch, First, Records uint64
	Snapshot              bool
}

type digest struct{ count, bytes, sum uint64 }

func (s *Store) replay() error {
	m := s.newestManifest()
	start := 0
	for i, f := range m.Files {
		if f.Snapshot {
			start = i
		}
	}
	var promised digest
	for _, f := range append(m.Files[start:], m.Tail) {
		payloads := s.payloads(f)
		if f != m.Tail {
			if uint64(len(payloads)) < f.Records {
				return fmt.Errorf("epoch %d lacks records", f.Epoch)
			}
			payloads = payloads[:f.Records]
		}
		for i, payload := range payloads {
			in := &fields{rest: payload}
			promised = digest{in.uint(), in.uint(), in.uint()}
			if err := s.apply(in, f.Snapshot, f.First+uint64(i)); err != nil {
				return err
			}
		}
	}
	if s.digest() != promised {
		return errors.New("the pairs do not have the journal's digest")
	}
	return nil
}

func (s *Store) newestManifest() (newest manifest) {
	for _, d := range s.drives {
		var m manifest
		if readChecked(d, "journal/manifest", &m) == nil && m.Tail.Epoch > newest.Tail.Epoch {
			newest = m
		}
	}
	return newest
}

// payloads returns a file's records, up to the first that no copy has whole.
func (s *Store) payloads(f journalFile) (payloads [][]byte) {
	name := fmt.Sprintf("journal/%016x.log", f.Epoch)
	if f.Snapshot {
		name = fmt.Sprintf("journal/%016x.snap", f.Epoch)
	}
	var copies [][]byte
	for _, d := range s.drives {
		if data, err := fs.ReadFile(d, name); err == nil {
			copies = append(copies, data)
		}
	}
	seed := xxh3.HashString(s.id + "/" + name)
	for offset, number := 0, f.First; ; number++ {
		payload := frameAt(copies, offset, number, seed)
		if payload == nil {
			return payloads
		}
		payloads = append(payloads, payload)
		offset += (20 + len(payload) + 4095) / 4096 * 4096
	}
}

func frameAt(copies [][]byte, offset int, number, seed uint64) []byte {
	for _, data := range copies {
		if offset+20 > len(data) {
			continue
		}
		frame := data[offset:]
		end := 20 + int(binary.BigEndian.Uint32(frame[16:]))
		if end <= len(frame) && binary.BigEndian.Uint64(frame[8:]) == number &&
			binary.BigEndian.Uint64(frame) == xxh3.HashSeed(frame[8:end], seed) {
			return frame[20:end]
		}
	}
	return nil
}

func (s *Store) apply(in *fields, snapshot bool, number uint64) error {
	for len(in.rest) > 0 {
		switch key := in.text(); {
		case snapshot:
			s.Pairs[key] = Pair{Revision: in.uint(), Value: in.bytes()}
		case in.uint() == 1:
			delete(s.Pairs, key)
		default:
			s.Pairs[key] = Pair{Revision: number, Value: in.bytes()}
		}
	}
	return in.end()
}

func (s *Store) digest() (d digest) {
	for key, p := range s.Pairs {
		d.count++
		d.bytes += uint64(len(key) + len(p.Value) + 8)
		d.sum += p.checksum(key)
	}
	return d
}

func (p Pair) checksum(key string) uint64 {
	return xxh3.HashSeed(p.Value, xxh3.HashStringSeed(key, p.Revision))
}
