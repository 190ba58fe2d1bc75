package crypt

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/secret"
)

type memorySource struct{ *bytes.Buffer }

func (m memorySource) Narrow(offset, _ int64) { m.Next(int(offset)) }
func (m memorySource) Len() int64             { return int64(m.Buffer.Len()) }
func (memorySource) Close()                   {}

func TestChunksCannotBeChangedMovedOrCutOff(t *testing.T) {
	aead, _ := secret.NewCipher(make([]byte, KeyBytes))
	plain := make([]byte, 3*chunkBytes)
	sealed, err := io.ReadAll(NewSealer(aead, 1, bytes.NewReader(plain), -1))
	if err != nil {
		t.Fatal(err)
	}
	flipped := slices.Clone(sealed)
	flipped[sealedBytes+99]++
	for name, c := range map[string]struct {
		sealed []byte
		part   int
	}{
		"":             {sealed, 1},
		"changed":      {flipped, 1},
		"another part": {sealed, 2},
		"cut off":      {sealed[:2*sealedBytes], 1},
		"reordered":    {slices.Concat(sealed[sealedBytes:2*sealedBytes], sealed[:sealedBytes], sealed[2*sealedBytes:]), 1},
	} {
		size := int64(len(c.sealed))
		got, err := io.ReadAll(NewReader(aead, Layout{}.Append(c.part, size), memorySource{bytes.NewBuffer(slices.Clone(c.sealed))}, 0, PlainSize(size)))
		if errors.Is(err, drive.ErrCorrupt) != (name != "") || name == "" && !bytes.Equal(got, plain) {
			t.Errorf("%q: %d bytes, %v", name, len(got), err)
		}
	}
}
