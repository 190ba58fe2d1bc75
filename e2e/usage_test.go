package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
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

func TestStatementAndQuotaFromTheCommandLine(t *testing.T) {
	s := ledgetest.New(t, "http")
	prints := func(want string, args ...string) {
		t.Helper()
		if output, err := s.Try(args...); !strings.Contains(fmt.Sprint(output, err), want) {
			t.Errorf("%v: want %q in:\n%s%v", args, want, output, err)
		}
	}
	b := s.NewBucket("small")
	prints(`"max_bytes": 1024`, "bucket", "quota", "small", "--bytes", "1KiB", "--json")
	prints("above zero", "bucket", "quota", "small", "--objects", "-1")
	must(t, b.Put("a", make([]byte, 1000)))
	if err := b.Put("b", make([]byte, 25)); !strings.Contains(fmt.Sprint(err), "QuotaExceeded") {
		t.Errorf("a write past the quota: %v", err)
	}
	s.Run("bucket", "quota", "small", "--bytes", "none")
	must(t, b.Put("b", make([]byte, 25)))

	prints("Saving on objects, against S3: 0.00 USD", "usage", "--daily")
	prints(" GiB-month ", "usage")
	prints(",bucket,small,,root,1025,", "usage", "--daily", "--csv")
	prints(",class_a,0.000003,million,0.00,", "usage", "--csv")

	prices := filepath.Join(s.Data(), "prices.json")
	must(t, os.WriteFile(prices, []byte(strings.Replace(s.Run("usage", "--prices"), `"price": 0`, `"price": 7`, 1)), 0o600))
	prints(",total,,,7.00,", "usage", "--csv")
	must(t, os.WriteFile(prices, []byte("{}"), 0o600))
	prints("prices.json", "usage")
}

func TestUsageCoversKVAndScriptsAndStoredBytesOutliveAKill(t *testing.T) {
	s := ledgetest.New(t, "http")
	s.Run("kv", "create", "cache")
	s.Run("kv", "put", "cache", "key", "value")
	must(t, s.Deploy("app.js", `export default { fetch: () => new Response("hello") }`))
	s.Expect(s.At("app.fn.localhost", "/"), http.StatusOK, "hello")
	var report struct {
		StoredBytes    int64 `json:"stored_bytes"`
		KVWrites       int64 `json:"kv_writes"`
		ScriptRequests int64 `json:"script_requests"`
		KVStorage      struct {
			PeakByteDays int64 `json:"peak_byte_days"`
		} `json:"kv_storage"`
		Namespaces []struct {
			Title       string
			StoredBytes int64 `json:"stored_bytes"`
		}
	}
	must(t, json.Unmarshal([]byte(s.Run("usage", "--json")), &report))
	if report.KVWrites != 1 || report.ScriptRequests != 1 || report.KVStorage.PeakByteDays < 8 {
		t.Errorf("got %+v", report)
	}

	must(t, s.NewBucket("kept").Put("a", make([]byte, 1000)))
	s.Kill()
	s.Start()
	must(t, json.Unmarshal([]byte(s.Run("usage", "--json")), &report))
	if ns := report.Namespaces; report.StoredBytes != 1000 || len(ns) != 1 || ns[0].Title != "cache" || ns[0].StoredBytes != 8 {
		t.Errorf("after a kill: %d bytes, and %+v", report.StoredBytes, ns)
	}
}
