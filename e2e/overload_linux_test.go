package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// holdPut sends all of an upload but its last byte, and returns the answer if one comes.
func holdPut(conn net.Conn, to *url.URL, content []byte) string {
	go func() { // a refusal may come first, and end the sending
		fmt.Fprintf(conn, "PUT %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n", to.RequestURI(), to.Host, len(content))
		_, _ = conn.Write(content[1:])
	}()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // a short one fails the caller's check
	return response.Status + " " + string(text)
}

func TestOverloadIsRefusedWithinBoundedMemory(t *testing.T) {
	const (
		uploadsOfEachSize = 400 // which offer 1.2 GiB
		maxAdmitted       = 128 + 48
		maxMemoryBytes    = 400 << 20
	)
	s := ledgetest.New(t, "http")
	b := s.NewBucket("files")
	objects := map[string][]byte{"before": ledgetest.Content("before", 2<<20)}
	must(t, b.Put("before", objects["before"]))
	signed, err := s3.NewPresignClient(s.S3).PresignPutObject(t.Context(), &s3.PutObjectInput{Bucket: b.Name, Key: new("held")})
	must(t, err)
	to, err := url.Parse(signed.URL)
	must(t, err)

	var conns []net.Conn
	hangUp := func() {
		for _, conn := range conns {
			_ = conn.Close()
		}
	}
	defer hangUp()
	answers := make(chan string, 2*uploadsOfEachSize)
	for _, content := range [][]byte{make([]byte, 1<<20), make([]byte, 2<<20)} {
		for range uploadsOfEachSize {
			conn, err := net.Dial("tcp", to.Host)
			must(t, err)
			must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
			conns = append(conns, conn)
			go func() { answers <- holdPut(conn, to, content) }()
		}
	}
	for range len(conns) - maxAdmitted {
		if answer := <-answers; !strings.HasPrefix(answer, "503") || !strings.Contains(answer, "<Code>SlowDown</Code>") {
			t.Fatalf("want 503 SlowDown, got %s", answer)
		}
	}

	objects["small"] = []byte("small writes, and all reads, have room of their own")
	must(t, b.Put("small", objects["small"]))
	b.ExpectExactly(objects)
	peak := s.PeakMemory()
	t.Logf("memory peaked at %d MiB", peak>>20)
	if peak > maxMemoryBytes {
		t.Errorf("want at most %d MiB of memory", maxMemoryBytes>>20)
	}

	hangUp()
	objects["after"] = ledgetest.Content("after", 2<<20)
	must(t, b.Put("after", objects["after"]))
	b.ExpectExactly(objects)
}
