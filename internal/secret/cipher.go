package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha256"
)

// stretchRounds makes guessing a passphrase costly. Stores and backups depend on it.
const stretchRounds = 600_000

// NewCipher returns AES-GCM under key, with a random nonce before each sealed text.
func NewCipher(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Stretch returns the cipher of a passphrase.
func Stretch(passphrase string, salt []byte) (cipher.AEAD, error) {
	key, err := pbkdf2.Key(sha256.New, passphrase, salt, stretchRounds, keyBytes)
	if err != nil {
		return nil, err
	}
	return NewCipher(key)
}
