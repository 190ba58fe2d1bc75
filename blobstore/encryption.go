package blobstore

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/blobstore/internal/crypt"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/wire"
)

// CustomerKeyBytes is the length of a key that a caller supplies.
const CustomerKeyBytes = crypt.KeyBytes

// dataKeyContext keeps a sealed data key from passing for any other secret.
const dataKeyContext = "object data key"

// Cipher says whose key protects an object's bytes. The values are stored on disk.
type Cipher uint8

// The kinds of encryption.
const (
	Unencrypted Cipher = iota
	StoreKey           // S3's SSE-S3
	CustomerKey        // S3's SSE-C: the key comes with each request, and is never stored
)

// Encryption is what a writer asks for. The zero value leaves it to the bucket.
type Encryption struct {
	Cipher Cipher
	Key    []byte // for CustomerKey
}

// envelope holds the random key of one object or upload, encrypted.
type envelope struct {
	Cipher  Cipher
	wrapped []byte
}

// dataKey is what an envelope holds. The zero dataKey encrypts nothing.
type dataKey struct {
	cipher Cipher
	secret []byte
}

// newEnvelope makes the key for a new object in b.
func (s *Store) newEnvelope(b *Bucket, e Encryption) (envelope, dataKey, error) {
	if e.Cipher == Unencrypted && b.Config.Encrypt {
		e.Cipher = StoreKey
	}
	if e.Cipher == Unencrypted {
		return envelope{}, dataKey{}, nil
	}
	key := dataKey{cipher: e.Cipher, secret: make([]byte, crypt.KeyBytes)}
	rand.Read(key.secret)
	if e.Cipher == StoreKey {
		if s.secrets == nil {
			return envelope{}, key, errNoStoreKey
		}
		return envelope{StoreKey, s.secrets.Seal(key.secret, dataKeyContext)}, key, nil
	}
	if len(e.Key) != CustomerKeyBytes {
		return envelope{}, key, ErrKeyRequired
	}
	aead, err := secret.NewCipher(e.Key)
	if err != nil {
		return envelope{}, key, err
	}
	return envelope{CustomerKey, aead.Seal(nil, nil, key.secret, []byte(dataKeyContext))}, key, nil
}

var errNoStoreKey = errors.New("the store was opened without its key")

// unwrap returns the key in e. A customer's key is needed if it made e, and refused if not.
func (s *Store) unwrap(e envelope, customerKey []byte) (key dataKey, err error) {
	key.cipher = e.Cipher
	switch {
	case e.Cipher != CustomerKey && customerKey != nil:
		err = ErrKeyNotNeeded
	case e.Cipher == StoreKey && s.secrets == nil:
		err = errNoStoreKey
	case e.Cipher == StoreKey:
		key.secret, err = s.secrets.Unseal(e.wrapped, dataKeyContext)
	case e.Cipher == CustomerKey && len(customerKey) != CustomerKeyBytes:
		err = ErrKeyRequired
	case e.Cipher == CustomerKey:
		aead, cipherErr := secret.NewCipher(customerKey)
		if cipherErr != nil {
			return key, cipherErr
		}
		if key.secret, err = aead.Open(nil, nil, e.wrapped, []byte(dataKeyContext)); err != nil {
			err = ErrWrongKey
		}
	}
	return key, err
}

// CheckKey fails unless customerKey is the one that o needs, which may be nil.
func (s *Store) CheckKey(o *Object, customerKey []byte) error {
	if o.Cipher != CustomerKey && customerKey == nil {
		return nil
	}
	_, err := s.unwrap(o.envelope, customerKey)
	return err
}

// Unlock returns u ready to take parts, if customerKey is the one that it needs.
// Only an upload under a CustomerKey has to be unlocked.
func (s *Store) Unlock(u *Upload, customerKey []byte) (*Upload, error) {
	unlocked := *u
	unlocked.Encryption.Key = customerKey
	if _, err := s.unwrap(u.envelope, customerKey); err != nil {
		return nil, fmt.Errorf("upload %s: %w", u.ID, err)
	}
	return &unlocked, nil
}

// etagSum hides the MD5 of bytes whose key the store does not keep.
func (k dataKey) etagSum(sum [md5.Size]byte) [md5.Size]byte {
	if k.cipher != CustomerKey {
		return sum
	}
	mac := hmac.New(sha256.New, k.secret)
	mac.Write(sum[:])
	return [md5.Size]byte(mac.Sum(nil))
}

func (e envelope) storedSize(plain int64) int64 {
	if e.Cipher == Unencrypted {
		return plain
	}
	return crypt.SealedSize(plain)
}

func (e envelope) encode(w *wire.Writer) {
	w.Uint(uint64(e.Cipher))
	w.Bytes(e.wrapped)
}

func decodeEnvelope(in *wire.Reader) envelope {
	e := envelope{Cipher: Cipher(in.AtMost(uint64(CustomerKey)))}
	e.wrapped = append(e.wrapped, in.Bytes()...)
	return e
}
