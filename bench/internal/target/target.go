// Package target names the S3 endpoints under test, and does there, with the
// AWS SDK, all the work that is not timed.
package target

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// Target is an S3 endpoint and a key that may create buckets on it.
type Target struct {
	Name        string
	URL         *url.URL
	Region      string
	Credentials aws.Credentials

	// Set if the benchmark started the server.
	*Daemon
	Version string
}

// Names returns the name of each target.
func Names(targets []Target) (names []string) {
	for _, t := range targets {
		names = append(names, t.Name)
	}
	return names
}

// Parse reads NAME=http[s]://[ACCESS_KEY:SECRET_KEY@]HOST[:PORT]. The key given
// as fallback is used when the URL has none. Errors never repeat the URL, which
// may hold a secret.
func Parse(spec, region string, fallback aws.Credentials) (Target, error) {
	name, address, _ := strings.Cut(spec, "=")
	if !regexp.MustCompile(`^[\w.+-]{1,32}$`).MatchString(name) {
		return Target{}, errors.New("an endpoint is NAME=URL, with a name of 1 to 32 letters, digits or _.+-")
	}
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || len(u.Path) > 1 || u.RawQuery != "" {
		return Target{}, fmt.Errorf("endpoint %s: want a URL of the form http[s]://[ACCESS_KEY:SECRET_KEY@]HOST[:PORT]", name)
	}

	credentials := fallback
	if u.User != nil {
		secret, _ := u.User.Password()
		credentials = aws.Credentials{AccessKeyID: u.User.Username(), SecretAccessKey: secret}
	}
	if !credentials.HasKeys() {
		return Target{}, fmt.Errorf("endpoint %s has no key: put one in its URL, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", name)
	}
	return Target{Name: name, URL: &url.URL{Scheme: u.Scheme, Host: u.Host}, Region: region, Credentials: credentials}, nil
}
