package access

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"strings"
	"time"
	"unicode"
)

const (
	minAccessKeyBytes = 3
	maxAccessKeyBytes = 128
	minSecretBytes    = 8
	maxSecretBytes    = 256
)

// Key is an access key: the caller it stands for, and its secret.
type Key struct {
	Caller
	Secret  string
	Created time.Time // zero for the root key
	Expires time.Time // zero for never
}

func (k Key) expired() bool { return !k.Expires.IsZero() && !time.Now().Before(k.Expires) }

func randomKey() (accessKey, secretKey string) {
	return rand.Text()[:20], (rand.Text() + rand.Text())[:40]
}

// LogValue keeps the secret out of logs.
func (k Key) LogValue() slog.Value { return slog.StringValue(k.AccessKey) }

// hasSecret compares digests, so that the time taken hides the length too.
func (k Key) hasSecret(secret string) bool {
	want, got := sha256.Sum256([]byte(k.Secret)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(want[:], got[:]) == 1
}

// ParseBearer splits an Authorization header of "Bearer ACCESS_KEY:SECRET_KEY".
func ParseBearer(header string) (accessKey, secretKey string, ok bool) {
	scheme, token, _ := strings.Cut(header, " ")
	accessKey, secretKey, ok = strings.Cut(strings.TrimSpace(token), ":")
	return accessKey, secretKey, ok && strings.EqualFold(scheme, "bearer")
}

// CheckKey refuses a key that a signature or a bearer token could not carry.
func CheckKey(accessKey, secretKey string) error {
	separates := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("/:,=", r) }
	if n := len(accessKey); n < minAccessKeyBytes || n > maxAccessKeyBytes || strings.ContainsFunc(accessKey, separates) {
		return fmt.Errorf("an access key must be %d to %d ASCII characters, with no spaces and none of / : , =",
			minAccessKeyBytes, maxAccessKeyBytes)
	}
	if n := len(secretKey); n < minSecretBytes || n > maxSecretBytes || strings.ContainsFunc(secretKey, unicode.IsControl) {
		return fmt.Errorf("a secret key must be %d to %d bytes, with no control characters", minSecretBytes, maxSecretBytes)
	}
	return nil
}
