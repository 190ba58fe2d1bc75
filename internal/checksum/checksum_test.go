package checksum

import (
	"encoding/base64"
	"math/rand/v2"
	"testing"
)

func digestsOf(plan Plan, data []byte) Digests {
	h := NewHasher(plan)
	h.Write(data)
	return h.Digests()
}

func TestKnownDigests(t *testing.T) {
	for a, want := range map[Algorithm]string{
		CRC32:     "NhCmhg==",
		CRC32C:    "mnG7TA==",
		CRC64NVME: "M3eFcAZSQlc=",
		SHA1:      "qvTGHdzF6KLavt4PO0gs2a6pQ00=",
		SHA256:    "LPJNul+wow4m6DsqxbninhsWHlwfp0JecwQzYpOLmCQ=",
	} {
		d := digestsOf(Plan{Algorithm: a}, []byte("hello"))
		if decoded, err := Decode(a, want); d.Sum.String() != want || err != nil || decoded != d.Sum {
			t.Errorf("%s = %s, want %s (decoded %v, %v)", a, d.Sum, want, decoded, err)
		}
		if got := base64.StdEncoding.EncodeToString(d.MD5[:]); got != "XUFAKrxLKna5cZ2REBfFkg==" {
			t.Errorf("MD5 beside %s = %s", a, got)
		}
	}
}

func TestJoinEqualsTheWholeCRC(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for _, a := range []Algorithm{CRC32, CRC32C, CRC64NVME} {
		var whole []byte
		var parts []Sum
		sizes := []int64{0, 1, 70_000, 70_000, 0, 333}
		for _, size := range sizes {
			part := make([]byte, size)
			random.Read(part)
			whole = append(whole, part...)
			parts = append(parts, digestsOf(Plan{Algorithm: a}, part).Sum)
		}
		if got, want := Join(a, parts, sizes), digestsOf(Plan{Algorithm: a}, whole).Sum; got != want {
			t.Errorf("%s: joined %s, want %s", a, got, want)
		}
	}
}
