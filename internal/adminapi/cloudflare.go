package adminapi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

const (
	// CloudflarePrefix starts every path of Cloudflare's API.
	CloudflarePrefix = "/client/v4"

	// AccountID is what ledge calls every account. It accepts any other id too.
	AccountID = "1ed9e000000000000000000000000000"
)

// envelope is how Cloudflare's API wraps an answer.
type envelope[T any] struct {
	Result T
	Errors []struct{ Message string }
	Info   struct{ Cursor string } `json:"result_info"`
}

// ask is send for a body of JSON, or none if it is nil, and returns the result.
func ask[T any](ctx context.Context, c *Client, method, path string, body any) (result T, _ error) {
	var content io.Reader
	if body != nil {
		text, err := json.Marshal(body)
		if err != nil {
			return result, err
		}
		content = bytes.NewReader(text)
	}
	e, err := unwrap[T](c.send(ctx, method, path, nil, content))
	return e.Result, err
}

// send makes a request of Cloudflare's API, at a path within the account, and
// returns the body of a success.
func (c *Client) send(ctx context.Context, method, path string, header http.Header, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+CloudflarePrefix+"/accounts/"+AccountID+path, body)
	if err != nil {
		return nil, err
	}
	if header != nil {
		request.Header = header
	}
	if body != nil {
		request.Header.Set("Expect", "100-continue") // so a refusal is not lost to a broken pipe
	}
	response, err := c.do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	var refusal envelope[any]
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(&refusal) != nil || len(refusal.Errors) == 0 {
		return nil, c.stranger(response)
	}
	return nil, &Error{Status: response.StatusCode, Message: refusal.Errors[0].Message}
}

// unwrap reads the envelope that send returned.
func unwrap[T any](body io.ReadCloser, failure error) (e envelope[T], err error) {
	if failure != nil {
		return e, failure
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxAnswerBytes)).Decode(&e); err != nil {
		return e, fmt.Errorf("read the server's answer: %w", err)
	}
	return e, nil
}
