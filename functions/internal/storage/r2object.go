package storage

import (
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/pipeline"
)

// checksumPrefix leads the stored header of a checksum that S3 does not have. It is in hex.
const checksumPrefix = "x-ledge-checksum-"

func httpHeaders() [6]string {
	return [...]string{"content-type", "content-language", "content-disposition", "content-encoding", "cache-control", "expires"}
}

// writeOf returns the write that an S3 client would ask for to the same effect.
func writeOf(w wire.R2Write) (pipeline.Write, error) {
	header, spellings, err := customHeaders(w.Custom)
	if err != nil {
		return pipeline.Write{}, err
	}
	for _, name := range httpHeaders() {
		if value, ok := w.HTTP[name]; ok {
			header.Add(name, value)
		}
	}
	write, err := pipeline.WriteOf(header)
	if spellings != "" {
		write.Header.Add(spellingsHeader, spellings)
	}
	if w.CustomerKey != nil {
		if len(w.CustomerKey) != blobstore.CustomerKeyBytes {
			return write, fmt.Errorf("%w: ssecKey must be %d bytes", errArgument, blobstore.CustomerKeyBytes)
		}
		write.Encryption = blobstore.Encryption{Cipher: blobstore.CustomerKey, Key: w.CustomerKey}
	}
	return write, err
}

func describe(o *blobstore.Object, customerKey []byte) *wire.R2Object {
	// Every upload has a version in R2, and a listing must give the same one.
	uploaded := o.Modified.UnixMilli()
	d := &wire.R2Object{
		Key: o.Key, Size: o.Size, ETag: o.ETag, Uploaded: uploaded, Checksums: checksumsOf(o, customerKey),
		Version: md5Hex(strconv.AppendInt([]byte(o.Key+"\x00"+o.ETag), uploaded, 10)),
	}
	d.HTTP, d.Custom = map[string]string{}, customMetadata(o.Header)
	for _, name := range httpHeaders() {
		if value, ok := o.Header.Lookup(name); ok {
			d.HTTP[name] = value
		}
	}
	if customerKey != nil {
		d.CustomerKeyMD5 = md5Hex(customerKey)
	}
	return d
}

func md5Hex(data []byte) string {
	sum := md5.Sum(data)
	return hex.EncodeToString(sum[:])
}

// checksumsOf returns the digests of the whole object that are known. They tell
// of its bytes, so if those need a customer's key, they do too.
func checksumsOf(o *blobstore.Object, customerKey []byte) map[string][]byte {
	sums := map[string][]byte{}
	if o.Cipher == blobstore.CustomerKey && customerKey == nil {
		return sums
	}
	// The ETag is the MD5, except of an object made of parts or under a customer's key.
	if digest, err := hex.DecodeString(o.ETag); err == nil && o.Cipher != blobstore.CustomerKey {
		sums["md5"] = digest
	}
	for _, f := range o.Header {
		if algorithm, ok := strings.CutPrefix(f.Name, checksumPrefix); ok {
			if digest, err := hex.DecodeString(f.Value); err == nil {
				sums[algorithm] = digest
			}
		}
	}
	if sum := o.Checksum; sum.Parts == 0 && (sum.Algorithm == checksum.SHA1 || sum.Algorithm == checksum.SHA256) {
		sums[strings.ToLower(sum.Algorithm.String())] = []byte(sum.Digest)
	}
	return sums
}
