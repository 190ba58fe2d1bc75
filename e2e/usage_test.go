package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestUsageIsExactAtOnceAndAfterARestart(t *testing.T) {
	ledgetest.EachScheme(t, func(t *testing.T, s *ledgetest.Server) {
		b, other := s.NewBucket("metered"), s.NewBucket("other")
		must(t, other.Put("a", make([]byte, 77)))

		must(t, b.Put("a", make([]byte, 1000)))
		must(t, b.Put("a", make([]byte, 300_000)))
		must(t, b.Put("b", make([]byte, 50)))
		must(t, b.Delete("b"))
		_, err := b.Get("a")
		must(t, err)
		_, err = s.S3.HeadObject(t.Context(), &s3.HeadObjectInput{Bucket: b.Name, Key: aws.String("a")})
		must(t, err)

		// Creating the bucket is class A, and deleting is free.
		want := ledgetest.Usage{StoredBytes: 300_000, ClassA: 4, ClassB: 2, IngressBytes: 301_050, EgressBytes: 300_000}
		if got := s.Usage("metered"); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		s.Stop()
		s.Start()
		if got := s.Usage("metered"); got != want {
			t.Errorf("after a restart: got %+v, want %+v", got, want)
		}
	})
}
