package formattest

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"go/build"
	"hash"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ledgestore/ledge/internal/formattest/internal/readertest"
)

func TestTheReaderSharesNoCodeWithLedge(t *testing.T) {
	pkg, err := build.ImportDir("internal/readertest", 0)
	check(t, err)
	outside := slices.DeleteFunc(pkg.Imports, func(name string) bool { return !strings.Contains(name, ".") })
	same(t, "the imports beyond the standard library", outside, []string{"github.com/zeebo/xxh3"})
}

func testPage(t *testing.T, files fstest.MapFS) {
	wantRecords(t, recoverStore(t, files))
	for name, left := range map[string]fstest.MapFS{
		"whole":               files,
		"less drives 1 and 2": without(files, "drives/1/", "drives/2/"),
		"less drives 3 and 6": without(files, "drives/3/", "drives/6/"),
		"rot on every drive":  rotten(files),
	} {
		t.Run(name, func(t *testing.T) { wantRecovered(t, recoverStore(t, left)) })
	}
}

// rotten damages two of the six shards in every row, and each drive in turn.
func rotten(files fstest.MapFS) fstest.MapFS {
	damaged := fstest.MapFS{}
	for name, file := range files {
		data := bytes.Clone(file.Data)
		if strings.Contains(name, "segments/") {
			for block := int(name[len("drives/")]) % 3; block*4096 < len(data); block += 3 {
				data[block*4096+21] ^= 1
			}
		}
		damaged[name] = &fstest.MapFile{Data: data}
	}
	return damaged
}

func drivesOf(t *testing.T, files fstest.MapFS, pattern string) []fs.FS {
	dirs, err := fs.Glob(files, pattern)
	check(t, err)
	drives := make([]fs.FS, len(dirs))
	for i, dir := range dirs {
		drives[i], err = fs.Sub(files, dir)
		check(t, err)
	}
	return drives
}

func recoverStore(t *testing.T, files fstest.MapFS) *readertest.Store {
	s, err := readertest.Open(drivesOf(t, files, "drives/*"))
	check(t, err)
	s.MasterKey, s.CustomerKey = masterKey, []byte(customerKey)
	return s
}

func wantRecovered(t *testing.T, s *readertest.Store) {
	bucket, err := s.BucketID("site")
	check(t, err)
	found, err := s.Objects(bucket)
	check(t, err)
	same(t, "the number of objects", len(found), len(objects()))
	for key, data := range objects() {
		want := readertest.Object{
			Size: uint64(len(data)), Millis: uint64(clock().UnixMilli()), Owner: "root", Null: true,
			MD5: sum(md5.New, data), Checksum: readertest.Checksum{Algorithm: 5, Digest: string(sum(sha256.New, data))},
			Header: map[string]string{"content-type": "text/html"}, Tags: map[string]string{"colour": "green"},
		}
		if key == "multipart" {
			want.Parts, want.MD5 = 2, sumOfParts(md5.New)
			want.Checksum.Parts, want.Checksum.Digest = 2, string(sumOfParts(sha256.New))
		}
		got := found[key]
		same(t, key+": the right bytes", bytes.Equal(got.Body, data), true)
		got.Body = nil
		same(t, key, got, want)
	}
	wantKVRecovered(t, s)
	uploads, err := s.Uploads(bucket)
	check(t, err)
	same(t, "the open upload", string(uploads[uploadKey].Body), string(parts()[1]))
}

func sum(newHash func() hash.Hash, data []byte) []byte {
	h := newHash()
	h.Write(data)
	return h.Sum(nil)
}

func sumOfParts(newHash func() hash.Hash) []byte {
	return sum(newHash, append(sum(newHash, parts()[0]), sum(newHash, parts()[1])...))
}

func wantRecords(t *testing.T, s *readertest.Store) {
	var prefixes []byte
	for _, key := range s.Keys("") {
		prefixes = append(prefixes, key[0])
	}
	same(t, "the kinds of key", string(slices.Compact(prefixes)), "AFGKNUVbcilnoprstuvwx")

	wantJSON(t, s)
	wantVaultRecovered(t, s)

	id, secret, err := s.RootKey()
	check(t, err)
	same(t, "the root key", id+":"+secret, accessKey+":"+secretKey)

	wantScriptRecovered(t, s)

	bucket, err := s.BucketID("site")
	check(t, err)
	same(t, "the count of buckets", s.Counter("c"), 2)
	same(t, "the count of objects", s.Counter("n"+bucket+"o"), int64(len(objects())))
	for field := range int64(5) {
		same(t, "a usage counter", s.Counter(fmt.Sprintf("Ub2026-03-04%s%csite\x00root", bucket, field)), field+1)
	}
}
