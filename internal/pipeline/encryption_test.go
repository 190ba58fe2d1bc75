package pipeline

import (
	"bytes"
	"net/http"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/web"
)

func TestCustomersKeyNeedsAConfidentialChannel(t *testing.T) {
	f := newFixture(t)
	key := bytes.Repeat([]byte{7}, blobstore.CustomerKeyBytes)
	w := Write{Encryption: blobstore.Encryption{Cipher: blobstore.CustomerKey, Key: key}}
	f.request.Confidential = true
	f.fails("put in confidence", f.put("k", content("secret"), w), nil)
	f.equal("get in confidence", f.get("k", Read{CustomerKey: key}).text, "secret")
	upload := must(f.writer("k").CreateUpload(t.Context(), w, checksum.None, false))

	f.request.Confidential = false
	f.equal("get", f.get("k", Read{CustomerKey: key}).Status, http.StatusBadRequest)
	f.fails("put", f.put("k", content("secret"), w), ErrInvalidRequest)
	f.fails("upload", second(f.writer("k").CreateUpload(t.Context(), w, checksum.None, false)), ErrInvalidRequest)
	f.fails("part", second(f.writer("k").Unlock(upload, key)), ErrInvalidRequest)
	source := Source{Bucket: "bkt", Key: "k", CustomerKey: key}
	f.fails("copy", second(f.writer("copy").Copy(t.Context(), source, CopyOptions{})), ErrInvalidRequest)
}

func TestACopyUnderACustomersKeyGetsNoChecksumUnasked(t *testing.T) {
	f := newFixture(t)
	f.request.Confidential = true
	key := bytes.Repeat([]byte{7}, blobstore.CustomerKeyBytes)
	w := Write{Encryption: blobstore.Encryption{Cipher: blobstore.CustomerKey, Key: key}}
	copied := func(source Source, to string, asked checksum.Algorithm) checksum.Algorithm {
		return must(f.writer(to).Copy(t.Context(), source, CopyOptions{Write: w, Algorithm: asked})).Checksum.Algorithm
	}
	plain := Source{Bucket: "bkt", Key: "k"}
	f.equal("unasked", copied(plain, "unasked", checksum.None), checksum.None)
	f.equal("asked", copied(plain, "asked", checksum.SHA256), checksum.SHA256)
	f.equal("asked for its source", copied(Source{Bucket: "bkt", Key: "asked", CustomerKey: key}, "again", checksum.None), checksum.SHA256)
}

func TestAScriptCanEncryptACompletedUpload(t *testing.T) {
	f := newFixture(t)
	assembly := f.assemble("big", "secret")
	f.attach(func(r *web.Request, fetch func(*web.Request) *web.Response) *web.Response {
		r.Header.Set(encryptionHeader, cipherName)
		return fetch(r)
	})
	must(f.writer("big").Complete(t.Context(), assembly, Conditions{}))
	f.equal("cipher", f.stat("big").Cipher, blobstore.StoreKey)
	f.equal("bytes", f.stored("big"), "secret")
	f.fails("the upload", second(f.blobs.Upload(t.Context(), f.bucket(), "big", assembly.Upload.ID)), blobstore.ErrNoUpload)
}
