package form

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/uri"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// Answer turns the answer to a successful upload into the one that the form asks for.
func (f *Form) Answer(stored *web.Response) *web.Response {
	if stored.Status >= http.StatusMultipleChoices {
		return stored // a script's own redirect
	}
	defer stored.Close()
	key, etag := f.Fields.Get("key"), stored.Header.Get("etag")
	location := f.request.Scheme + "://" + f.request.Host + strings.TrimSuffix(f.request.Path, "/") + "/" + string(uri.AppendPath(nil, key))

	answer := &web.Response{Status: http.StatusNoContent}
	switch next, status := f.redirect(key, etag), f.Fields.Get("success_action_status"); {
	case next != "":
		answer.Status, location = http.StatusSeeOther, next
	case status == "200":
		answer.Status = http.StatusOK
	case status == "201":
		w := xmlio.NewBareWriter("PostResponse")
		w.Text("Location", location)
		w.Text("Bucket", f.bucket)
		w.Text("Key", key)
		w.Text("ETag", etag)
		answer = w.Response()
		answer.Status = http.StatusCreated
	}
	for _, field := range stored.Header {
		if !strings.HasPrefix(field.Name, "content-") {
			answer.Header.Add(field.Name, field.Value)
		}
	}
	answer.Header.Set("location", location)
	return answer
}

// redirect returns where the form sends its user next, or "". As on AWS, an
// address that cannot be understood is ignored.
func (f *Form) redirect(key, etag string) string {
	next, err := url.Parse(cmp.Or(f.Fields.Get("success_action_redirect"), f.Fields.Get("redirect")))
	if err != nil || next.Scheme != "http" && next.Scheme != "https" || next.Host == "" {
		return ""
	}
	if next.RawQuery != "" {
		next.RawQuery += "&"
	}
	escape := func(s string) string { return string(uri.AppendComponent(nil, s)) }
	next.RawQuery += "bucket=" + escape(f.bucket) + "&key=" + escape(key) + "&etag=" + escape(etag)
	return next.String()
}
