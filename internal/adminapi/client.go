package adminapi

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	connectTimeout = 10 * time.Second
	answerTimeout  = 2 * time.Minute
	maxAnswerBytes = 1 << 30 // fits the longest list of lost objects
)

// Client calls one server. A refusal comes back as an *Error.
type Client struct {
	url   string
	token string
	http  *http.Client
}

// NewClient returns a client of the server at target.
func NewClient(target Target) *Client {
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: answerTimeout,
		ExpectContinueTimeout: connectTimeout,
		DisableKeepAlives:     true, // so a client needs no closing
	}
	if target.Certificate != nil {
		transport.TLSClientConfig = pinned(target.Certificate)
	}
	return &Client{
		url:   strings.TrimSuffix(target.AdminURL, "/"),
		token: target.AccessKey + ":" + target.SecretKey,
		http:  &http.Client{Transport: transport},
	}
}

// pinned trusts one certificate, whoever signed it and whichever names it has.
func pinned(certificate []byte) *tls.Config {
	return &tls.Config{
		ServerName:         LocalName,
		InsecureSkipVerify: true, //nolint:gosec // VerifyConnection is stricter than the check it replaces
		VerifyConnection: func(state tls.ConnectionState) error {
			if !bytes.Equal(state.PeerCertificates[0].Raw, certificate) {
				return errors.New("its certificate is not the one recorded in the data folder")
			}
			return nil
		},
	}
}

// Server returns the server's addresses.
func (c *Client) Server(ctx context.Context) (Server, error) {
	return call[Server](ctx, c, http.MethodGet, "/server", nil)
}

// Buckets returns every bucket, by name.
func (c *Client) Buckets(ctx context.Context) ([]Bucket, error) {
	return call[[]Bucket](ctx, c, http.MethodGet, "/buckets", nil)
}

// SetPublic lets anyone read a bucket's objects, or stops that.
func (c *Client) SetPublic(ctx context.Context, bucket string, public bool) (Bucket, error) {
	return call[Bucket](ctx, c, http.MethodPut, "/buckets/"+url.PathEscape(bucket)+"/public", Visibility{Public: &public})
}

// Attach puts a script in front of a bucket, in place of any that was there.
func (c *Client) Attach(ctx context.Context, bucket string, a Attachment) (Bucket, error) {
	return call[Bucket](ctx, c, http.MethodPut, "/buckets/"+url.PathEscape(bucket)+"/script", a)
}

// Detach leaves a bucket without a script. If one is named, it must be that one.
func (c *Client) Detach(ctx context.Context, bucket, script string) (Bucket, error) {
	return call[Bucket](ctx, c, http.MethodDelete, "/buckets/"+url.PathEscape(bucket)+"/script?script="+url.QueryEscape(script), nil)
}

// Scripts returns every script, by name.
func (c *Client) Scripts(ctx context.Context) ([]Script, error) {
	return call[[]Script](ctx, c, http.MethodGet, "/scripts", nil)
}

// Deploy creates a script or replaces its code.
func (c *Client) Deploy(ctx context.Context, name string, d Deployment) (Script, error) {
	return call[Script](ctx, c, http.MethodPut, "/scripts/"+url.PathEscape(name), d)
}

// DeleteScript deletes a script that no bucket uses, and returns what it was.
func (c *Client) DeleteScript(ctx context.Context, name string) (Script, error) {
	return call[Script](ctx, c, http.MethodDelete, "/scripts/"+url.PathEscape(name), nil)
}

// Usage reports on a bucket and a month (YYYY-MM). Empty means every bucket, and this month.
func (c *Client) Usage(ctx context.Context, bucket, month string) (Usage, error) {
	return call[Usage](ctx, c, http.MethodGet, "/usage?"+url.Values{"bucket": {bucket}, "month": {month}}.Encode(), nil)
}

func call[T any](ctx context.Context, c *Client, method, path string, body any) (result T, err error) {
	request, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return result, err
	}
	response, err := c.do(request)
	if err != nil {
		return result, err
	}
	defer response.Body.Close()

	answer := json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes))
	if response.StatusCode == http.StatusOK {
		if err := answer.Decode(&result); err != nil {
			return result, fmt.Errorf("read the answer from %s: %w", c.url, err)
		}
		return result, nil
	}
	refusal := &Error{Status: response.StatusCode}
	if answer.Decode(refusal) != nil || refusal.Message == "" {
		refusal = c.stranger(response)
	}
	return result, refusal
}

func (c *Client) do(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach a ledge server at %s: %w", c.url, errors.Unwrap(err))
	}
	return response, nil
}

// stranger describes a refusal that is not worded as ours are.
func (c *Client) stranger(response *http.Response) *Error {
	return &Error{
		Status:  response.StatusCode,
		Message: fmt.Sprintf("%s answered %s, and not as ledge's admin API does: check the scheme and the port", c.url, response.Status),
	}
}

func (c *Client) newRequest(ctx context.Context, method, path string, body any) (*http.Request, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+Prefix+path, &content)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	return request, nil
}
