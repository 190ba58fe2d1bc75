package pipeline

import "testing"

func FuzzRangeStaysInsideTheObject(f *testing.F) {
	for _, header := range []string{"bytes=0-4", "bytes=-3", "bytes=-0", "bytes=9-", "bytes=1-2,4-5", "bytes=0-99999999999999999999"} {
		f.Add(header, uint32(10))
	}
	f.Fuzz(func(t *testing.T, header string, n uint32) {
		size := int64(n)
		s, err := selectRange(header, size)
		if err == nil && (s.Offset < 0 || s.Length < 0 || s.Length > size-s.Offset || s.partial && s.Length == 0) {
			t.Errorf("selected %+v of %d bytes", s, size)
		}
		if length, err := copyRangeLength(header); err == nil && length <= 0 {
			t.Errorf("a copy of %d bytes", length)
		}
	})
}
