package gatewaytest_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ledgestore/ledge/gateway"
	"github.com/ledgestore/ledge/gateway/gatewaytest"
)

func client(ledge gateway.Info) *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: &ledge.Endpoint, UsePathStyle: true, Region: "us-east-1",
		Credentials: credentials.NewStaticCredentialsProvider(ledge.AccessKey, ledge.SecretKey, ""),
	})
}

// Without a test to clean up after it, a program starts and stops the server itself.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ledge")
	check(err)
	server, err := gateway.Start(ctx, gateway.Config{DataDir: dir})
	check(err)

	store := client(server.Info)
	_, err = store.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: aws.String("notes")})
	check(err)
	_, err = store.PutObject(ctx, &s3.PutObjectInput{Bucket: aws.String("notes"), Key: aws.String("first"), Body: strings.NewReader("hello")})
	check(err)
	object, err := store.GetObject(ctx, &s3.GetObjectInput{Bucket: aws.String("notes"), Key: aws.String("first")})
	check(err)
	text, err := io.ReadAll(object.Body)
	check(err)
	fmt.Println(string(text))

	check(server.Shutdown(ctx))
	check(os.RemoveAll(dir))
	// Output: hello
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func TestScriptsRunWithoutATestMain(t *testing.T) {
	ledge := gatewaytest.Start(t)
	send := func(method, url, host, body string) string {
		request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
		check(err)
		request.Host = host
		request.Header.Set("Authorization", "Bearer "+ledge.AccessKey+":"+ledge.SecretKey)
		request.Header.Set("Content-Type", "multipart/form-data; boundary=cut")
		response, err := http.DefaultClient.Do(request)
		check(err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		check(err)
		return string(text)
	}
	deployed := send(http.MethodPut, ledge.AdminURL+"/client/v4/accounts/any/workers/scripts/sum", "", strings.ReplaceAll(`--cut
Content-Disposition: form-data; name="metadata"

{"main_module": "sum.js"}
--cut
Content-Disposition: form-data; name="sum.js"
Content-Type: application/javascript+module

export default { fetch: () => new Response(String(1 + 2)) }
--cut--`, "\n", "\r\n"))
	if got := send(http.MethodGet, ledge.Endpoint, "sum.fn.localhost", ""); got != "3" {
		t.Errorf("the script answered %q, after the deploy answered %s", got, deployed)
	}
}
