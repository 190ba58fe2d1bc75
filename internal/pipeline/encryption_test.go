package pipeline

import (
	"bytes"
	"net/http"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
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
