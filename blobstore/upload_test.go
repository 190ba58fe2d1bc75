package blobstore

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/checksum"
)

// upload begins an upload with a whole-object CRC, and numbers parts from 1.
func (f *fixture) upload(key string, parts ...[]byte) (*Upload, []PartChoice) {
	f.t.Helper()
	u, err := f.CreateUpload(f.t.Context(), f.bucket, key, UploadOptions{Algorithm: checksum.CRC64NVME, FullObject: true})
	f.must(err)
	var choices []PartChoice
	for i, data := range parts {
		choices = append(choices, f.putPart(u, i+1, data))
	}
	return u, choices
}

func (f *fixture) putPart(u *Upload, number int, data []byte) PartChoice {
	f.t.Helper()
	content := contentOf(data)
	content.Hash.Algorithm = u.Algorithm
	part, err := f.PutPart(f.t.Context(), f.bucket, u, number, content)
	f.must(err)
	return PartChoice{Number: number, ETag: part.ETag}
}

func TestMultipartUpload(t *testing.T) {
	f, ctx := newFixture(t, 6), t.Context()
	first, last := noise(1, MinPartBytes), noise(2, 100)
	u, choices := f.upload("k", []byte("replaced"), []byte("left out"), last)
	choices[0] = f.putPart(u, 1, first)
	f.reopen()
	f.wantStored(Stored{Bytes: MinPartBytes + 108})
	if parts, more, err := f.ListParts(ctx, f.bucket, u, 1, 1); len(parts) != 1 || parts[0].Number != 2 || !more || err != nil {
		t.Errorf("parts after the first: %+v, %t, %v", parts, more, err)
	}

	for want, bad := range map[error][]PartChoice{
		ErrPartOrder:    {choices[2], choices[0]},
		ErrPartTooSmall: choices,
		ErrInvalidPart:  {{Number: 1, ETag: choices[1].ETag}},
	} {
		if _, err := f.Assemble(ctx, f.bucket, "k", u.ID, bad); !errors.Is(err, want) {
			t.Errorf("%v, want %v", err, want)
		}
	}
	choices = slices.Delete(choices, 1, 2)
	a, err := f.Assemble(ctx, f.bucket, "k", u.ID, choices)
	f.must(err)
	o, err := f.Complete(ctx, f.bucket, "k", a, PutOptions{})
	f.must(err)

	whole := slices.Concat(first, last)
	h := checksum.NewHasher(checksum.Plan{Algorithm: checksum.CRC64NVME})
	h.Write(whole)
	if !strings.HasSuffix(o.ETag, "-2") || o.Checksum != h.Digests().Sum {
		t.Errorf("ETag %s, checksum %s", o.ETag, o.Checksum)
	}
	f.want(map[string][]byte{"k": whole})
	f.wantStored(Stored{Bytes: int64(len(whole)), Objects: 1})
	r, err := f.Open(ctx, f.bucket, "k", func(*Object) (Range, error) { return Range{MinPartBytes - 3, 6}, nil })
	f.must(err)
	if got, err := io.ReadAll(r); !bytes.Equal(got, whole[MinPartBytes-3:][:6]) {
		t.Errorf("a range across parts: %x, %v", got, err)
	}
	r.Close()
	if again, err := f.Assemble(ctx, f.bucket, "k", u.ID, choices); err != nil || !again.Done {
		t.Errorf("completing again: %+v, %v", again, err)
	}
	if overlapping, err := f.Complete(ctx, f.bucket, "k", a, PutOptions{}); err != nil || overlapping.ETag != o.ETag {
		t.Errorf("a completion that overlapped the first: %v", err)
	}
	choices[1].ETag = choices[0].ETag
	if _, err := f.Assemble(ctx, f.bucket, "k", u.ID, choices); !errors.Is(err, ErrNoUpload) {
		t.Errorf("completing again with other parts: %v", err)
	}
	f.remove("k")
	f.wantNoShards()
}

func TestAnUploadEndsOnce(t *testing.T) {
	f, ctx := newFixture(t, 6), t.Context()
	u, choices := f.upload("k", []byte("first"))
	a, err := f.Assemble(ctx, f.bucket, "k", u.ID, choices)
	f.must(err)
	f.putPart(u, 1, []byte("second"))
	if _, err := f.Complete(ctx, f.bucket, "k", a, PutOptions{}); !errors.Is(err, ErrInvalidPart) {
		t.Errorf("completing with a replaced part: %v", err)
	}
	f.must(f.AbortUpload(ctx, f.bucket, u))
	_, completeErr := f.Complete(ctx, f.bucket, "k", a, PutOptions{})
	_, putErr := f.PutPart(ctx, f.bucket, u, 2, contentOf(noise(1, 2*mib)))
	for _, err := range []error{completeErr, putErr, f.AbortUpload(ctx, f.bucket, u)} {
		if !errors.Is(err, ErrNoUpload) {
			t.Errorf("after the abort: %v", err)
		}
	}
	f.wantStored(Stored{})
	f.wantNoShards()
}
