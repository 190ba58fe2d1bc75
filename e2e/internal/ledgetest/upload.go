package ledgetest

import (
	"fmt"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// BeginPut sends the first half of an upload that the server has agreed to
// take. finish sends the rest, and returns the outcome.
func (b Bucket) BeginPut(key string, content []byte) (finish func() error) {
	t, client := b.server.t, b.server.HTTP
	t.Helper()
	signed, err := s3.NewPresignClient(b.server.S3).PresignPutObject(t.Context(), &s3.PutObjectInput{Bucket: b.Name, Key: &key})
	Must(t, err)
	body, sender := io.Pipe()
	t.Cleanup(func() { sender.CloseWithError(io.ErrUnexpectedEOF) })
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, signed.URL, body)
	Must(t, err)
	request.ContentLength = int64(len(content))
	request.Header.Set("Expect", "100-continue") // so no byte is taken from the pipe before the server asks

	outcome := make(chan error, 1)
	go func() { outcome <- send(client, request) }()

	half := len(content) / 2
	if _, err := sender.Write(content[:half]); err != nil {
		t.Fatalf("begin to put %q: %v", key, <-outcome)
	}
	return func() error {
		_, err := sender.Write(content[half:])
		sender.CloseWithError(err)
		return <-outcome
	}
}

func send(client *http.Client, request *http.Request) error {
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("status %d: %s", response.StatusCode, text)
	}
	return err
}
