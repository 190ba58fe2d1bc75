// Package s3client reaches buckets at other S3 services. It is the server's one
// user of the AWS SDK, whose signing, retries and paging it relies on.
package s3client

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	defaultRegion = "us-east-1"

	maxAttempts    = 5 // of one request, with the SDK's backoff between them
	connectTimeout = 10 * time.Second
	stallTimeout   = 30 * time.Second // for an answer to begin, and for its next byte
	idleTimeout    = time.Minute
	idleConns      = 128
)

// Location is a bucket and the means to be let in.
type Location struct {
	Endpoint string `json:"endpoint,omitempty"` // "" for Amazon's
	Region   string `json:"region,omitempty"`
	Bucket   string `json:"bucket"`
	Prefix   string `json:"prefix,omitempty"`

	AccessKey    string    `json:"access_key,omitempty"` // "" for unsigned requests
	SecretKey    string    `json:"secret_key,omitempty"`
	SessionToken string    `json:"session_token,omitempty"`
	Expires      time.Time `json:"expires,omitzero"` // when the key does, if that is known

	CABundle    string `json:"ca_bundle,omitempty"`    // PEM, trusted beside the system's roots
	VirtualHost bool   `json:"virtual_host,omitempty"` // the bucket goes in Endpoint's host name
}

// Check refuses a Location that cannot work.
func (l Location) Check() error {
	u, err := url.Parse(l.Endpoint)
	switch {
	case l.Bucket == "":
		return errors.New("the bucket has no name")
	case l.Endpoint != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != ""):
		return errors.New("the endpoint must be a URL such as https://s3.example.com, with no password or query")
	case (l.AccessKey == "") != (l.SecretKey == ""):
		return errors.New("give both an access key and a secret key, or neither")
	case l.CABundle != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(l.CABundle)):
		return errors.New("the CA bundle holds no PEM certificate")
	}
	return nil
}

// String names the bucket, and holds no secret.
func (l Location) String() string {
	return fmt.Sprintf("s3://%s/%s at %s", l.Bucket, l.Prefix, cmp.Or(l.Endpoint, "Amazon S3"))
}

// Bucket is a client of one bucket. It is safe for concurrent use.
type Bucket struct {
	api       *s3.Client
	name      string
	transport *http.Transport

	trustTagCount atomic.Bool // an object that HEAD gives no count for has no tags
	tagsRefused   atomic.Bool
}

// Open returns a client of the bucket at l. It sends nothing, and takes nothing
// from the environment but the proxy.
func Open(l Location) (*Bucket, error) {
	if err := l.Check(); err != nil {
		return nil, err
	}
	transport := newTransport(l.CABundle)
	options := s3.Options{
		Region:      cmp.Or(l.Region, defaultRegion),
		Credentials: aws.AnonymousCredentials{},
		HTTPClient: &http.Client{
			Transport:     transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMaxAttempts:           maxAttempts,
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired, // callers verify whole objects
	}
	if l.Endpoint != "" {
		options.BaseEndpoint, options.UsePathStyle = &l.Endpoint, !l.VirtualHost
	}
	if l.AccessKey != "" {
		options.Credentials = credentials.NewStaticCredentialsProvider(l.AccessKey, l.SecretKey, l.SessionToken)
	}
	return &Bucket{api: s3.New(options), name: l.Bucket, transport: transport}, nil
}

func newTransport(bundle string) *http.Transport {
	t := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: stallTimeout,
		IdleConnTimeout:       idleTimeout,
		MaxIdleConnsPerHost:   idleConns,
		DisableCompression:    true, // an object stored with gzip is copied as it is
	}
	if bundle == "" {
		return t
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM([]byte(bundle))
	t.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	return t
}

// Close drops the idle connections. Calls in progress go on.
func (b *Bucket) Close() { b.transport.CloseIdleConnections() }
