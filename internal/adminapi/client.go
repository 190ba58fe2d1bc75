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

// call makes a request of ledge's own API, and decodes the answer.
func call[T any](ctx context.Context, c *Client, method, path string, body any) (result T, _ error) {
	answer, err := c.open(ctx, method, path, body)
	if err != nil {
		return result, err
	}
	defer answer.Close()
	if err := json.NewDecoder(io.LimitReader(answer, maxAnswerBytes)).Decode(&result); err != nil {
		return result, fmt.Errorf("read the answer from %s: %w", c.url, err)
	}
	return result, nil
}

// open makes a request of ledge's own API, and returns the body of a success.
func (c *Client) open(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	request, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	response, err := c.do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	return nil, c.refusal(response)
}

// upgrade sends a request to switch protocols, and returns the connection.
func (c *Client) upgrade(request *http.Request, protocol string) (io.ReadWriteCloser, error) {
	request.Header.Set("Connection", "Upgrade")
	request.Header.Set("Upgrade", protocol)
	response, err := c.do(request)
	if err != nil {
		return nil, err
	}
	if conn, ok := response.Body.(io.ReadWriteCloser); ok && response.StatusCode == http.StatusSwitchingProtocols {
		return conn, nil
	}
	defer response.Body.Close()
	return nil, c.refusal(response)
}

func (c *Client) do(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach a ledge server at %s: %w", c.url, errors.Unwrap(err))
	}
	return response, nil
}

func (c *Client) refusal(response *http.Response) *Error {
	refusal := &Error{Status: response.StatusCode}
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(refusal) != nil || refusal.Message == "" {
		return c.stranger(response)
	}
	return refusal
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
