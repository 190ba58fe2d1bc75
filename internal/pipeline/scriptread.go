package pipeline

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/pipeline/internal/spool"
	"github.com/ledgestore/ledge/internal/web"
)

// getThroughScript shows the script a plain GET, and applies the read to its answer.
func (s *Session) getThroughScript(ctx context.Context, read Read) (*web.Response, *blobstore.Object, error) {
	x := s.newExchange(http.MethodGet)
	x.customerKey = read.CustomerKey
	result, err := x.run(ctx)
	if err != nil {
		return nil, nil, err
	}
	answer := result.Response
	if answer.Status != http.StatusOK {
		return trimForHead(answer, read), nil, nil
	}
	if answer.Body == nil {
		answer.Body, answer.Length = http.NoBody, 0
	}
	if stored, ok := wholeObject(answer.Body); ok {
		response, err := s.readUntouched(ctx, answer.Header, stored, read)
		return response, stored.Object, err
	}
	sources := x.fetched().objects
	response, err := x.readChanged(ctx, result, sources, read)
	return response, x.mainSource(sources), err
}

// readUntouched narrows the object's own reader, so that only the bytes wanted are read.
func (s *Session) readUntouched(ctx context.Context, header web.Header, stored *blobstore.Reader, read Read) (*web.Response, error) {
	o := stored.Object
	setDefault(&header, "etag", quote(o.ETag))
	setDefault(&header, "last-modified", web.Date(o.Modified))
	setDefault(&header, "accept-ranges", "bytes")
	part, err := s.selectFrom(ctx, o, versionIn(header, o), read)
	if errors.Is(err, blobstore.ErrReplaced) {
		err = blobstore.ErrContended // the script has answered, so there is no starting again
	}
	if err != nil {
		_ = stored.Close() // it was only read from
		return unsatisfied(header, err)
	}
	stored.Narrow(part.Range)
	part.describe(&header, o, read)
	return trimForHead(part.response(header, o.Size, stored), read), nil
}

// readChanged serves a body that the script made. It streams if it can, and
// otherwise spools the body to learn its length and ETag.
func (x *exchange) readChanged(ctx context.Context, result invoke.Result, sources []*blobstore.Object, read Read) (*web.Response, error) {
	answer, source := result.Response, x.mainSource(sources)
	header := slices.DeleteFunc(answer.Header, func(f web.Field) bool { return describesOldBytes(f, sources) })
	v := versionIn(header, source)
	modified := time.Now()
	if source != nil {
		modified = source.Modified
	}
	setDefault(&header, "last-modified", web.Date(modified)) // S3 clients fail without it
	setDefault(&header, "accept-ranges", "bytes")

	// The requests of one download must all see the same output.
	shared := read.Head || read.Range != "" || read.Part > 0 || read.If.IfMatch != ""
	long := answer.Length > spool.MemoryBytes || answer.Length == web.UnknownLength && !read.needsLength
	if long && !shared && read.If == (Conditions{}) {
		answer.Header = header
		return answer, nil
	}
	defer answer.Close()
	var file *spool.File
	var err error
	if shared {
		file, err = x.pipeline.spool.Shared(ctx, x.outputKey(result.Version, header, sources), answer.Body)
	} else {
		file, err = x.pipeline.spool.Write(answer.Body)
	}
	if err != nil {
		return nil, fmt.Errorf("spool the output of script %q: %w", x.Bucket.Config.Script.Name, spoolError(err))
	}
	defer file.Close()
	return readSpooled(header, v, file, read)
}

func readSpooled(header web.Header, v version, file *spool.File, read Read) (*web.Response, error) {
	if v.etag == "" {
		v.etag, v.weak = file.MD5, false
		header.Set("etag", quote(file.MD5))
	}
	part, err := read.choose(v, file.Size)
	if err != nil {
		return unsatisfied(header, err)
	}
	var body io.ReadCloser
	if !read.Head {
		body = file.Section(part.Offset, part.Length)
	}
	return part.response(header, file.Size, body), nil
}

// outputKey covers everything that the script's output is taken to depend on.
func (x *exchange) outputKey(version string, answer web.Header, sources []*blobstore.Object) spool.Key {
	h := sha256.New()
	fmt.Fprintf(h, "%d %q %q %q %q\n", x.Bucket.ID, x.Bucket.Config.Script.Name, version, x.call.Caller.User, x.request.URL())
	lines := make([]string, 0, len(sources)+len(x.request.Header))
	for _, o := range sources {
		lines = append(lines, fmt.Sprintf("object %q %q %q %d", o.Key, o.Version, o.ETag, o.Modified.UnixNano()))
	}
	for _, f := range x.request.Header {
		if f.Name == "user-agent" {
			f.Value = withoutFeatureFlags(f.Value)
		}
		lines = append(lines, fmt.Sprintf("header %q %q", f.Name, f.Value))
	}
	slices.Sort(lines)
	fmt.Fprintf(h, "%q %q %q %q", lines, answer.Get("content-type"), answer.Get("content-encoding"), answer.Get("etag"))
	return spool.Key(h.Sum(nil))
}

// withoutFeatureFlags drops the "m/" word, in which AWS's SDKs list the features
// that one request used. It can differ between a download's HEAD and its GETs.
func withoutFeatureFlags(userAgent string) string {
	isFlags := func(word string) bool { return strings.HasPrefix(word, "m/") }
	return strings.Join(slices.DeleteFunc(strings.Fields(userAgent), isFlags), " ")
}

// mainSource picks the object that a changed body stands for, if there is one.
func (x *exchange) mainSource(sources []*blobstore.Object) *blobstore.Object {
	if i := slices.IndexFunc(sources, func(o *blobstore.Object) bool { return o.Key == x.key }); i >= 0 {
		return sources[i]
	}
	if len(sources) == 1 {
		return sources[0]
	}
	return nil
}

// describesOldBytes spares only an ETag that the script chose itself.
func describesOldBytes(f web.Field, sources []*blobstore.Object) bool {
	if f.Name == "etag" {
		etag, _ := web.ParseETag(f.Value)
		return slices.ContainsFunc(sources, func(o *blobstore.Object) bool { return o.ETag == etag })
	}
	return f.Name == "content-md5" || f.Name == "content-range" || strings.HasPrefix(f.Name, "x-amz-checksum-")
}

// versionIn returns the version that an answer's headers claim. source may be nil.
func versionIn(header web.Header, source *blobstore.Object) (v version) {
	v.etag, v.weak = web.ParseETag(header.Get("etag"))
	v.modified, _ = http.ParseTime(header.Get("last-modified")) // zero if malformed
	if source != nil {
		v.stored = source.ETag
	}
	return v
}

func unsatisfied(header web.Header, err error) (*web.Response, error) {
	if errors.Is(err, errNotModified) {
		return notModified(header), nil
	}
	return nil, err
}

func trimForHead(response *web.Response, read Read) *web.Response {
	if read.Head {
		_ = response.Close() // nothing was read, so nothing can be lost
		response.Body = nil
	}
	return response
}

func setDefault(h *web.Header, name, value string) {
	if !h.Has(name) {
		h.Add(name, value)
	}
}
