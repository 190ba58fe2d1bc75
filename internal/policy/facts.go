package policy

import (
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

func when(present bool, value string) []string {
	if !present {
		return nil
	}
	return []string{value}
}

func header(name string) fact {
	return func(r *Request) []string {
		value := r.HTTP.Header.Get(name)
		return when(value != "", value)
	}
}

// copySource gives BUCKET/KEY as the copy reads it, so that no other spelling,
// and no version, can slip past a Deny.
func copySource(r *Request) []string {
	escaped, _, _ := strings.Cut(r.HTTP.Header.Get("x-amz-copy-source"), "?versionId=")
	source, err := url.QueryUnescape(escaped)
	return when(err == nil && source != "", strings.TrimPrefix(source, "/"))
}

func asked(name string) fact {
	return func(r *Request) []string {
		value := r.Asked.Get(name)
		return when(value != "", value)
	}
}

func existingTag(want string) fact {
	return func(r *Request) []string {
		value, ok := r.Tags[want]
		return when(ok, value)
	}
}

// params yields the pairs of a query. Unlike url.ParseQuery it keeps one with a
// semicolon, as the operation itself does.
func params(query string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for pair := range strings.SplitSeq(query, "&") {
			name, value, _ := strings.Cut(pair, "=")
			name, _ = url.QueryUnescape(name) // the operation refuses a bad escape
			value, _ = url.QueryUnescape(value)
			if pair != "" && !yield(name, value) {
				return
			}
		}
	}
}

// param returns the first value of a parameter, which is the one that counts.
func param(query, want string) []string {
	for name, value := range params(query) {
		if name == want {
			return []string{value}
		}
	}
	return nil
}

func listingParam(r *Request, name string) []string {
	if !strings.HasPrefix(r.Action, "s3:ListBucket") || r.Prefix != "" {
		return nil
	}
	return param(r.HTTP.Query, name)
}

// signatureFact returns the keys that say how a request was signed.
func signatureFact(name string) fact {
	switch name {
	case "s3:authtype":
		return func(r *Request) []string { return when(r.User != "", signatureOf(r).place) }
	case "s3:signatureversion":
		return func(r *Request) []string { s := signatureOf(r); return when(s.version != "", s.version) }
	case "s3:signatureage":
		return func(r *Request) []string {
			signed, err := time.Parse("20060102T150405Z", signatureOf(r).date)
			return when(err == nil, strconv.FormatInt(r.Now.Sub(signed).Milliseconds(), 10))
		}
	default:
		return nil
	}
}

type signature struct{ place, version, date string }

func signatureOf(r *Request) signature {
	const v2, v4 = "AWS", "AWS4-HMAC-SHA256"
	scheme, _, _ := strings.Cut(r.HTTP.Header.Get("authorization"), " ")
	switch h, query := r.HTTP.Header, r.HTTP.Query; {
	case r.User == "":
		return signature{}
	case scheme == v2 || scheme == v4:
		return signature{place: "REST-HEADER", version: scheme}
	case r.HTTP.Method == http.MethodPost && h.Get("x-amz-algorithm") == v4: // a form's query has no say
		return signature{"POST", v4, h.Get("x-amz-date")}
	case param(query, "AWSAccessKeyId") != nil:
		return signature{place: "REST-QUERY-STRING", version: v2}
	case param(query, "X-Amz-Signature") != nil:
		return signature{"REST-QUERY-STRING", v4, strings.Join(param(query, "X-Amz-Date"), "")}
	default:
		return signature{place: "POST", version: v2}
	}
}
