package form

import (
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// Upload restates the form as the key and the request of a plain upload: its
// fields are the headers, and its file is the body.
func (f *Form) Upload() (key string, upload *web.Request, err error) {
	if key = f.Fields.Get("key"); key == "" || !utf8.ValidString(key) {
		return "", nil, s3err.Argument("key", key, "The form must have a field named key, in UTF-8, before its file.")
	}
	if err := call.CheckKey(key); err != nil {
		return "", nil, err
	}
	if f.request.Length-2*(maxFieldBytes+readBytes) > f.file.most {
		return "", nil, f.file.tooLarge() // no need to receive it first
	}
	r := *f.request
	r.Header = slices.DeleteFunc(slices.Clone(r.Header), isAboutTheForm)
	r.Body, r.Length = io.NopCloser(&f.file), web.UnknownLength
	if f.Fields.Has("x-amz-signature") { // a bucket's policy may ask how, and when
		r.Header.Add("x-amz-algorithm", f.Fields.Get("x-amz-algorithm"))
		r.Header.Add("x-amz-date", f.Fields.Get("x-amz-date"))
	}
	for _, field := range f.Fields {
		name, value := headerOf(field.Name), field.Value
		if name == "" || value == "" && !strings.HasPrefix(name, "x-amz-meta-") {
			continue // an input that the user left blank asks for nothing
		}
		if field.Name == "tagging" {
			if value, err = tagsAsHeader(value); err != nil {
				return "", nil, err
			}
		}
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return "", nil, s3err.New(s3err.InvalidArgument, "The field %q is stored as a header, "+
				"so its name must be a token and its value one line.", field.Name)
		}
		r.Header.Set(name, value)
	}
	return key, &r, nil
}

// isAboutTheForm reports whether a header of the POST must not pass for one of
// the upload. No policy covers them, and a browser adds its own Cache-Control.
func isAboutTheForm(f web.Field) bool {
	return headerOf(f.Name) != "" || hasAnyPrefix(f.Name, "x-amz-", "content-") ||
		f.Name == "authorization" && strings.HasPrefix(f.Value, "AWS")
}

// headerOf returns the header that a field stands for, or "".
func headerOf(field string) string {
	switch field {
	case "acl", "tagging":
		return "x-amz-" + field
	case "x-amz-checksum-algorithm":
		return "x-amz-sdk-checksum-algorithm"
	case "cache-control", "content-disposition", "content-encoding", "content-language", "content-md5", "content-type", "expires",
		"x-amz-acl", "x-amz-tagging", "x-amz-storage-class", "x-amz-website-redirect-location", "x-amz-expected-bucket-owner":
		return field
	}
	if hasAnyPrefix(field, "x-amz-meta-", "x-amz-checksum-", "x-amz-grant-", "x-amz-object-lock-", "x-amz-server-side-encryption") {
		return field
	}
	return ""
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func tagsAsHeader(text string) (string, error) {
	var document struct {
		Tags []blobstore.Tag `xml:"TagSet>Tag"`
	}
	if err := xmlio.Decode([]byte(text), "Tagging", &document); err != nil {
		return "", s3err.New(s3err.MalformedXML, "The field tagging is not valid: %v.", err)
	}
	return pipeline.FormatTags(document.Tags), nil
}
