package e2e

import (
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// boundServer runs testdata/bindings, and returns the URL of its script.
func boundServer(t *testing.T) (s *ledgetest.Server, url string) {
	s = ledgetest.New(t, "http")
	s.Run("deploy", "testdata/bindings")
	return s, s.At("bound.fn.localhost", "")
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %.200s, want %.200s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

func TestBindingsShareTheirStoresWithOtherClients(t *testing.T) {
	s, url := boundServer(t)
	files, large := s.Bucket("files"), ledgetest.Content("large", ledgetest.PartBytes+100)

	etag := s.Fetch("PUT", url+"/r2/script?Owner=ann&city=Z%C3%BCrich", string(large), "Content-Type", "video/mp4").Body
	head, err := s.S3.HeadObject(t.Context(), &s3.HeadObjectInput{Bucket: files.Name, Key: aws.String("script")})
	must(t, err)
	same(t, "over S3", fmt.Sprintln(*head.ETag, *head.ContentType, head.Metadata),
		etag+" video/mp4 map[city:=?UTF-8?B?WsO8cmljaA==?= owner:ann]\n")
	same(t, "in a script", s.Fetch("HEAD", url+"/r2/script", "").Header.Get("X-Custom"), "Owner=ann&city=Z%C3%BCrich")
	s.Expect(url+"/r2/script", http.StatusNotModified, "", "If-None-Match", etag)

	must(t, files.PutInParts("parts", large))
	must(t, files.PutWithMetadata("small", []byte("0123456789"), map[string]string{"owner": "bob"}))
	s.Expect(url+"/r2/parts", http.StatusOK, string(large))
	reply := s.Fetch("GET", url+"/r2/small", "", "Range", "bytes=2-4")
	same(t, "a range and metadata", reply.Body+" "+reply.Header.Get("X-Custom"), "234 owner=bob")
	s.Expect(url+"/r2/", http.StatusOK, `["parts","script","small"]`)

	s.Fetch("DELETE", url+"/r2/small", "")
	must(t, files.Delete("parts"))
	s.Expect(url+"/r2/parts", http.StatusNotFound, "")

	s.Run("kv", "put", "pairs", "command", "one")
	s.Expect(url+"/kv/command", http.StatusOK, "one")
	s.Fetch("PUT", url+"/kv/empty", "")
	same(t, "an empty upload", s.Run("kv", "get", "pairs", "empty"), "")
	s.Fetch("PUT", url+"/kv/script", string(large))

	s.Kill()
	s.Start()
	files.ExpectExactly(map[string][]byte{"script": large})
	same(t, "a value", s.Run("kv", "get", "pairs", "script"), string(large))
}

func TestBindingsAreMetered(t *testing.T) {
	s, url := boundServer(t)
	before := s.Usage("files")
	s.Fetch("PUT", url+"/r2/a", "0123456789")
	s.Fetch("GET", url+"/r2/a", "")
	s.Fetch("GET", url+"/copied/a", "", "Range", "bytes=-3")
	s.Fetch("GET", url+"/r2/missing", "")
	s.Fetch("GET", url+"/r2/a", "", "If-None-Match", "*")
	s.Fetch("GET", url+"/r2/", "")
	s.Fetch("DELETE", url+"/r2/missing", "")
	s.Fetch("PUT", url+"/r2/", "a key cannot be empty")
	s.Fetch("PUT", url+"/kv/a", "")
	s.Fetch("GET", url+"/kv/a", "")
	s.Fetch("GET", url+"/kv/missing", "")
	same(t, "the bucket", s.Usage("files"), ledgetest.Usage{StoredBytes: 10, ClassA: before.ClassA + 2, ClassB: 4, IngressBytes: 10, EgressBytes: 13})

	type line struct {
		ledgetest.Usage
		Free     int `json:"free_operations"`
		Reads    int `json:"kv_reads"`
		Writes   int `json:"kv_writes"`
		Requests int `json:"script_requests"`
	}
	var report struct{ Scripts, Namespaces [1]line }
	must(t, json.Unmarshal([]byte(s.Run("usage", "--json")), &report))
	same(t, "the script", report.Scripts[0], line{ledgetest.Usage{ClassA: 2, ClassB: 4, IngressBytes: 10, EgressBytes: 13}, 1, 2, 1, 11})
	same(t, "the namespace", [2]int{report.Namespaces[0].Reads, report.Namespaces[0].Writes}, [2]int{2, 1})
}

const gatekeeper = `export default { async fetch(request, { BUCKET }) {
	const { key } = request.ledge;
	if (!BUCKET) return new Response("no binding", { status: 409 });
	if (request.headers.get("x-token") !== "open") return new Response("no token", { status: 401 });
	if (request.method === "GET") return new Response((await BUCKET.get(key)).body);
	if (key === "part") await (await BUCKET.createMultipartUpload(key)).uploadPart(1, request.body);
	else await BUCKET.put(key, request.body, { sha512: request.headers.get("x-sha512") ?? undefined });
	return new Response();
} }`

func TestGatekeeperAnswersFromItsBucket(t *testing.T) {
	s := ledgetest.New(t, "http")
	vault, url := s.NewBucket("vault"), s.At("127.0.0.1", "/vault/")
	must(t, s.Deploy("gate.js", gatekeeper, "--bucket", "vault", "--anonymous"))
	put := func(key string, header ...string) int {
		return s.Fetch("PUT", url+key, "secret", append(header, "X-Token", "open")...).Status
	}
	same(t, "a put", put("a"), http.StatusOK)
	same(t, "a put with a checksum", put("b", "X-Sha512", fmt.Sprintf("%x", sha512.Sum512([]byte("secret")))), http.StatusOK)
	same(t, "a part", put("part"), http.StatusOK)
	same(t, "a put that was damaged on its way", put("c", "Content-MD5", "AAAAAAAAAAAAAAAAAAAAAA=="), http.StatusBadRequest)
	s.Expect(url+"a", http.StatusUnauthorized, "no token")
	s.Expect(url+"a", http.StatusOK, "secret", "X-Token", "open")
	s.Expect(url+"b", http.StatusPartialContent, "ret", "X-Token", "open", "Range", "bytes=3-")

	used := s.Usage("vault")
	same(t, "bytes in and out, each counted once", [2]int{used.IngressBytes, used.EgressBytes}, [2]int{18, 9})

	s.Run("script", "attach", "gate", "vault")
	if _, err := vault.Get("a"); !strings.Contains(fmt.Sprint(err), "no binding") {
		t.Errorf("attached without --anonymous: %v", err)
	}
	s.Run("script", "detach", "vault")
	vault.ExpectExactly(map[string][]byte{"a": []byte("secret"), "b": []byte("secret")})
}
