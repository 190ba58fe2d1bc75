package pipeline

import (
	"crypto/md5"
	"encoding/base64"
	"fmt"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	cipherName       = "AES256"
	encryptionHeader = "x-amz-server-side-encryption"
)

// keyHeaders names the three headers that carry a customer's key.
type keyHeaders struct{ algorithm, key, digest string }

func objectKeyHeaders() keyHeaders {
	const p = encryptionHeader + "-customer-"
	return keyHeaders{p + "algorithm", p + "key", p + "key-md5"}
}

// CustomerKeyOf returns the key that a request brings for its object, or nil.
func CustomerKeyOf(h web.Header) ([]byte, error) { return objectKeyHeaders().parse(h) }

// SourceKeyOf returns the key that a copy brings for its source, or nil.
func SourceKeyOf(h web.Header) ([]byte, error) {
	const p = "x-amz-copy-source-server-side-encryption-customer-"
	return keyHeaders{p + "algorithm", p + "key", p + "key-md5"}.parse(h)
}

// parse never quotes a value, since any of them may be the key in the wrong place.
func (k keyHeaders) parse(h web.Header) ([]byte, error) {
	algorithm, text, digest := h.Get(k.algorithm), h.Get(k.key), h.Get(k.digest)
	switch {
	case algorithm == "" && text == "" && digest == "":
		return nil, nil
	case algorithm == "" || text == "" || digest == "":
		return nil, fmt.Errorf("%w: %s, %s and %s must come together", ErrInvalidArgument, k.algorithm, k.key, k.digest)
	case algorithm != cipherName:
		return nil, ErrAlgorithm
	}
	key, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(key) != blobstore.CustomerKeyBytes {
		return nil, fmt.Errorf("%w: %s must be %d bytes in base64", ErrInvalidArgument, k.key, blobstore.CustomerKeyBytes)
	}
	if digest != keyDigest(key) {
		return nil, fmt.Errorf("%w: %s is not the MD5 of the key", ErrInvalidArgument, k.digest)
	}
	return key, nil
}

func keyDigest(key []byte) string {
	sum := md5.Sum(key)
	return base64.StdEncoding.EncodeToString(sum[:])
}

func encryptionOf(h web.Header) (e blobstore.Encryption, err error) {
	if e.Key, err = CustomerKeyOf(h); err != nil {
		return e, err
	}
	switch name := h.Get(encryptionHeader); {
	case name != "" && e.Key != nil:
		return e, fmt.Errorf("%w: %s cannot be combined with a customer's key", ErrInvalidArgument, encryptionHeader)
	case e.Key != nil:
		e.Cipher = blobstore.CustomerKey
	case name == cipherName:
		e.Cipher = blobstore.StoreKey
	case name != "":
		return e, fmt.Errorf("%w: %s must be %s", ErrInvalidArgument, encryptionHeader, cipherName)
	}
	return e, nil
}

// checkChannel refuses a customer's key that others could have overheard.
func (s *Session) checkChannel(customerKey []byte) error {
	if customerKey != nil && !s.call.Request.Confidential {
		return fmt.Errorf("%w: a customer's key must come over TLS, through a trusted proxy or from this machine", ErrInvalidRequest)
	}
	return nil
}

// AddEncryption adds the headers that tell how bytes are encrypted.
func AddEncryption(h *web.Header, cipher blobstore.Cipher, customerKey []byte) {
	switch cipher {
	case blobstore.Unencrypted:
	case blobstore.StoreKey:
		h.Set(encryptionHeader, cipherName)
	case blobstore.CustomerKey:
		names := objectKeyHeaders()
		h.Set(names.algorithm, cipherName)
		if customerKey != nil {
			h.Set(names.digest, keyDigest(customerKey))
		}
	}
}
