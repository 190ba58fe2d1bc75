package e2e

import (
	"bytes"
	"io"
	"net"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestShutdownLetsTransfersFinish(t *testing.T) {
	ledgetest.EachScheme(t, func(t *testing.T, s *ledgetest.Server) {
		b := s.NewBucket("files")
		objects := map[string][]byte{
			"down": ledgetest.Content("down", 48<<20), // more than the sockets can hold
			"up":   ledgetest.Content("up", 6<<20),
		}
		must(t, b.Put("down", objects["down"]))
		download, err := s.S3.GetObject(t.Context(), &s3.GetObjectInput{Bucket: b.Name, Key: aws.String("down")})
		must(t, err)
		defer download.Body.Close()
		finishUpload := b.BeginPut("up", objects["up"])

		s.Signal(syscall.SIGTERM)
		ledgetest.Eventually(t, "the listener to close", func() bool {
			conn, err := net.Dial("tcp", s.URL.Host)
			if err == nil {
				conn.Close()
			}
			return err != nil
		})

		must(t, finishUpload())
		if got, err := io.ReadAll(download.Body); err != nil || !bytes.Equal(got, objects["down"]) {
			t.Errorf("the download ended after %d bytes: %v", len(got), err)
		}
		s.AwaitCleanExit()

		s.Start()
		if got := s.Usage("files"); got.IngressBytes != totalBytes(objects) || got.EgressBytes != len(objects["down"]) {
			t.Errorf("the drained transfers were metered as %+v", got)
		}
		b.ExpectExactly(objects)
	})
}
