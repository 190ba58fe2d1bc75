package blob

import (
	"errors"
	"reflect"
	"testing"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

func fuzzRecord[T any](f *testing.F, decode func(kvstore.Entry) (T, error), encode func(T) []byte, seeds ...T) {
	for _, seed := range seeds {
		f.Add(encode(seed))
	}
	f.Add([]byte("\x01\x00\xff\xff\xff\xff\xff\xff\xff\xff\x7f"))
	f.Fuzz(func(t *testing.T, value []byte) {
		r, err := decode(kvstore.Entry{Value: value})
		if errors.Is(err, kvstore.ErrCorrupt) {
			return
		}
		if err != nil {
			t.Fatalf("%v is not reported as damage", err)
		}
		if again, err := decode(kvstore.Entry{Value: encode(r)}); err != nil || !reflect.DeepEqual(again, r) {
			t.Errorf("%+v came back as %+v, %v", r, again, err)
		}
	})
}

func FuzzBlobRecord(f *testing.F) {
	fuzzRecord(f, decodeRecord, (*record).encode,
		&record{refs: 1, location: location{7, segment.Extent{Row: 1, Rows: 2, Height: 2, Offset: 9, Length: 20_000}}},
		&record{refs: 2, parts: []Part{{Blob: 3, Size: 5 << 20, Number: 1, Digest: "abcd"}, {Number: 9}}})
}

func FuzzSegmentRecord(f *testing.F) {
	fuzzRecord(f, decodeSegment, (*segmentRecord).encode,
		&segmentRecord{Layout: segment.Layout{K: 2, Drives: []drive.ID{1, 2, 1<<32 - 1}}, state: sealed, usedRows: 3, fileRows: 4})
}
