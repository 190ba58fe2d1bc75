package formdata

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/mimetype"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// randomParts have data that comes close to a delimiter of the boundary "edge".
func randomParts(random *rand.Rand) (parts []Part) {
	pieces := []string{"\r", "\n", "\r\n", "--", "\r\n--edg", "\r\n--edgeless", "\x00\xff", "é", " "}
	for range random.IntN(5) {
		p := Part{Name: []string{"", "a", "é; b=c"}[random.IntN(3)], Data: []byte{}}
		for range random.IntN(6) {
			p.Data = append(p.Data, pieces[random.IntN(len(pieces))]...)
		}
		if random.IntN(2) == 0 {
			p.IsFile, p.Filename, p.Type = true, `dir\name.txt`, "application/octet-stream"
		}
		parts = append(parts, p)
	}
	return parts
}

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	for seed := range uint64(300) {
		parts := randomParts(rand.New(rand.NewPCG(seed, 0)))

		var theirs bytes.Buffer
		writer := multipart.NewWriter(&theirs)
		must(t, writer.SetBoundary("edge"))
		for _, p := range parts {
			create := writer.CreateFormField
			if p.IsFile {
				create = func(name string) (io.Writer, error) { return writer.CreateFormFile(name, p.Filename) }
			}
			w, err := create(p.Name)
			must(t, err)
			_, err = w.Write(p.Data)
			must(t, err)
		}
		must(t, writer.Close())
		if got, err := Parse(theirs.Bytes(), "edge"); err != nil || !reflect.DeepEqual(got, parts) {
			t.Fatalf("seed %d: parsed %+v (%v), want %+v", seed, got, err, parts)
		}

		ours, contentType, err := Encode(parts)
		must(t, err)
		boundary, _ := mimetype.Parameter(contentType, "boundary")
		reader := multipart.NewReader(bytes.NewReader(ours), boundary)
		for _, want := range parts {
			p, err := reader.NextRawPart()
			must(t, err)
			if data, _ := io.ReadAll(p); p.FormName() != want.Name || p.FileName() != want.Filename || !bytes.Equal(data, want.Data) {
				t.Fatalf("seed %d: encoded %+v as %q", seed, want, ours)
			}
		}
		if _, err := reader.NextRawPart(); !errors.Is(err, io.EOF) {
			t.Fatalf("seed %d: %q ends with %v", seed, ours, err)
		}
	}
}

func TestABodyCutShortIsRefused(t *testing.T) {
	body := []byte("--x\r\nContent-Disposition: form-data; name=a\r\n\r\n1\r\n--x \r\nContent-Disposition: form-data; name=b\r\n\r\n2\r\n--x--")
	for size := range len(body) + 1 {
		if parts, err := Parse(body[:size], "x"); (err == nil) != (size == len(body)) {
			t.Errorf("%q: got %d parts and error %v", body[:size], len(parts), err)
		}
	}
}

func TestLimits(t *testing.T) {
	body := strings.Repeat("--x\nContent-Disposition:form-data;name=a\n\n\n", limits.FormEntries+1) + "--x--"
	if _, err := Parse([]byte(body), "x"); !errors.Is(err, ErrTooManyEntries) {
		t.Errorf("parsing too many parts: got %v", err)
	}
	big := Part{Data: make([]byte, limits.MemoryBytes/64)}
	if _, _, err := Encode(slices.Repeat([]Part{big}, 65)); err == nil || !strings.Contains(err.Error(), "memory limit") {
		t.Errorf("encoding too many bytes: got %v", err)
	}
}
