package charset

import (
	"math/rand/v2"
	"testing"

	"golang.org/x/text/encoding/htmlindex"
)

func TestTextSurvivesAnySplit(t *testing.T) {
	for label, text := range map[string]string{
		"utf-8": "a€😀\uFFFD", "utf-16le": "a€😀\uFFFD", "utf-16be": "😀a", "gb18030": "中😀\uFFFD", "gbk": "中a", "big5": "一a",
		"shift_jis": "あaｱ", "euc-jp": "あa", "iso-2022-jp": "aあaあ", "euc-kr": "가a", "windows-1251": "я", "iso-8859-8-i": "א",
	} {
		encoding, err := htmlindex.Get(label)
		if err != nil {
			t.Fatal(err)
		}
		data, err := encoding.NewEncoder().Bytes([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		d := NewDecoder(label, false)
		for at := range len(data) + 1 {
			head, headValid := d.Decode(data[:at], true)
			tail, tailValid := d.Decode(data[at:], false)
			if head+tail != text || !headValid || !tailValid {
				t.Errorf("%s split at %d: got %q (%t) and %q (%t)", label, at, head, headValid, tail, tailValid)
			}
		}
	}
}

func TestNoiseReadsTheSameInChunks(t *testing.T) {
	alphabet := []byte("\x00\x1b$B(0A\x81\x90\xa4\xbb\xbf\xd8\xdc\xe2\xef\xf0\xfe\xff")
	for _, label := range []string{"utf-8", "utf-16le", "utf-16be", "gb18030", "big5", "shift_jis", "euc-jp", "euc-kr", "windows-1253"} {
		d := NewDecoder(label, false)
		for seed := range uint64(500) {
			random := rand.New(rand.NewPCG(seed, 0))
			data := make([]byte, random.IntN(12))
			for i := range data {
				data[i] = alphabet[random.IntN(len(alphabet))]
			}
			want, wantValid := d.Decode(data, false)
			got, gotValid := "", true
			for i := range len(data) + 1 {
				text, valid := d.Decode(data[i:min(i+1, len(data))], i < len(data))
				got, gotValid = got+text, gotValid && valid
			}
			if got != want || gotValid != wantValid {
				t.Fatalf("%s, seed %d: %x read bytewise as %q (%t), and whole as %q (%t)", label, seed, data, got, gotValid, want, wantValid)
			}
		}
	}
}
