package sigv4

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"sync"
)

// maxCachedKeys bounds the cache. There is a key for each secret, day and
// region in use, and deriving one costs more than checking a request.
const maxCachedKeys = 4096

// signature is a signature as it is sent, in hex.
type signature [2 * sha256.Size]byte

func (s *signature) equals(text string) bool {
	var other signature
	copy(other[:], text)
	return len(text) == len(other) && hmac.Equal(s[:], other[:])
}

// keyID names a signing key. It holds the secret itself, so an entry cannot
// outlive a change of secret.
type keyID struct{ secret, day, region string }

// signingKey keeps keyed MACs, so that signing allocates nothing.
type signingKey struct{ macs sync.Pool }

type keyedMAC struct {
	hash.Hash

	sum [sha256.Size]byte
}

func derive(id keyID) *signingKey {
	key := []byte("AWS4" + id.secret)
	for _, step := range [...]string{id.day, id.region, "s3", "aws4_request"} {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(step))
		key = mac.Sum(nil)
	}
	return &signingKey{macs: sync.Pool{New: func() any { return &keyedMAC{Hash: hmac.New(sha256.New, key)} }}}
}

func (k *signingKey) sign(message []byte) (s signature) {
	mac := k.macs.Get().(*keyedMAC)
	defer k.macs.Put(mac)
	mac.Reset()
	mac.Write(message)
	hex.Encode(s[:], mac.Sum(mac.sum[:0]))
	return s
}

// keyCache holds the keys that have signed a valid request.
type keyCache struct {
	mu   sync.RWMutex
	keys map[keyID]*signingKey
}

func (c *keyCache) get(id keyID) *signingKey {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.keys[id]
}

// add starts afresh when the cache is full: by then most keys are of past days.
func (c *keyCache) add(id keyID, key *signingKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.keys == nil || len(c.keys) >= maxCachedKeys {
		c.keys = make(map[keyID]*signingKey)
	}
	c.keys[id] = key
}
