package blobstore

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/website"
	"github.com/ledgestore/ledge/kvstore"
)

func fuzzRecord[T any](f *testing.F, decode func(kvstore.Entry) (T, error), encode func(T) []byte, seed T) {
	f.Add(encode(seed))
	f.Add([]byte("\x00\x00\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff\x7f"))
	key := objectKey(&Bucket{ID: 1}, "key")
	f.Fuzz(func(t *testing.T, value []byte) {
		r, err := decode(kvstore.Entry{Key: key, Value: value})
		if errors.Is(err, ErrCorrupt) {
			return
		}
		if err != nil {
			t.Fatalf("%v is not reported as damage", err)
		}
		if again, err := decode(kvstore.Entry{Key: key, Value: encode(r)}); err != nil || !reflect.DeepEqual(again, r) {
			t.Errorf("%+v came back as %+v, %v", r, again, err)
		}
	})
}

func seedObject() *Object {
	return &Object{
		Size: 9, Modified: fromMillis(1 << 40), Parts: 2, Owner: "root", blob: 4, upload: 3,
		Checksum:   checksum.Sum{Algorithm: checksum.CRC32, Digest: "abcd", Parts: 2},
		Attributes: Attributes{Header: web.Header{{Name: "content-type", Value: "a/b"}}, Tags: []Tag{{"k", "v"}}},
	}
}

func FuzzObjectRecord(f *testing.F) { fuzzRecord(f, decodeObject, (*Object).encode, seedObject()) }

func FuzzPartRecord(f *testing.F) {
	fuzzRecord(f, decodePart, Part.encode, Part{Size: 9, Modified: fromMillis(1), Checksum: seedObject().Checksum, blob: 4})
}

func FuzzUploadRecord(f *testing.F) {
	decode := func(entry kvstore.Entry) (*Upload, error) { return decodeUpload("key", entry) }
	options := UploadOptions{Attributes: seedObject().Attributes, Owner: "root", Algorithm: checksum.CRC32, FullObject: true}
	fuzzRecord(f, decode, (*Upload).encode, &Upload{Created: fromMillis(1), UploadOptions: options})
}

func FuzzBucketRecord(f *testing.F) {
	decode := func(entry kvstore.Entry) (Bucket, error) {
		b, err := decodeBucket(entry)
		if err != nil {
			return Bucket{}, err
		}
		b.Created = fromMillis(0) // JSON reads some times that it will not write
		return *b, nil
	}
	encode := func(b Bucket) []byte {
		value, _ := json.Marshal(b) // a failure shows when it is decoded
		return value
	}
	fuzzRecord(f, decode, encode, Bucket{ID: 1, Name: "site", Config: BucketConfig{Website: &website.Config{}, Script: &Attachment{Name: "s"}}})
}

func FuzzAListingAgreesWithItsObject(f *testing.F) {
	f.Add(seedObject().encode())
	f.Fuzz(func(t *testing.T, value []byte) {
		got, summaryErr := decodeSummary("key", value, "root")
		o, err := decodeObject(kvstore.Entry{Key: objectKey(&Bucket{}, "key"), Value: value})
		if err != nil {
			return
		}
		if len(got.ETag) != len(o.ETag) { // an MD5 of the wrong length, which no writer makes
			return
		}
		want := Summary{"key", o.Size, o.ETag, o.Modified, o.Owner, o.Checksum.Algorithm, o.Checksum.Parts > 0}
		if summaryErr != nil || got != want {
			t.Errorf("got %+v, %v, want %+v", got, summaryErr, want)
		}
	})
}

func FuzzUploadKey(f *testing.F) {
	f.Add("a\x00\x01b", uint64(1))
	f.Fuzz(func(t *testing.T, key string, id uint64) {
		if got := unescapedKey([]byte(uploadKey(&Bucket{ID: 1}, key, id))); got != key {
			t.Errorf("%q came back as %q", key, got)
		}
	})
}
