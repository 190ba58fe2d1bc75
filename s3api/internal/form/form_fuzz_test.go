package form

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

func part(name, value string) string {
	return "--b\r\nContent-Disposition: form-data; name=" + name + "\r\n\r\n" + value + "\r\n"
}

// receive takes a body through every step, and returns its file.
func receive(body io.Reader) ([]byte, error) {
	f, err := Read(&web.Request{
		Header: web.Header{{Name: "content-type", Value: "multipart/form-data; boundary=b"}},
		Body:   io.NopCloser(body), Length: web.UnknownLength,
	}, "bucket")
	if err != nil {
		return nil, err
	}
	if err := f.Enforce(time.Unix(0, 0)); err != nil {
		return nil, err
	}
	_, upload, err := f.Upload()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(upload.Body)
}

func TestFormCutShortAnywhereNeverYieldsPartOfItsFile(t *testing.T) {
	const content = "one\r\n--bb\r\ntwo"
	body := part("key", "k") + part("file", content) + part("submit", "Go") + "--b--"
	for size := range len(body) + 1 {
		got, err := receive(iotest.OneByteReader(strings.NewReader(body[:size])))
		if err == nil && string(got) != content || err != nil && size == len(body) {
			t.Errorf("%q: got %q, %v", body[:size], got, err)
		}
	}
}

func TestFieldsHaveAnExactLimit(t *testing.T) {
	head := func(filler int) string {
		return part("key", "k") + part("x-ignore-a", strings.Repeat("a", filler)) + strings.TrimSuffix(part("file", ""), "\r\n")
	}
	room := maxFieldBytes - len(head(0))
	if _, err := receive(strings.NewReader(head(room) + "hello\r\n--b--")); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for _, body := range []string{
		head(room+1) + "hello\r\n--b--",
		head(0) + "hello\r\n" + part("after", strings.Repeat("a", 2*maxFieldBytes)) + "--b--",
		part("key", strings.Repeat(filenameVariable, 100)) + part("file; filename="+strings.Repeat("a", 1000), "") + "--b--",
	} {
		if _, err := receive(strings.NewReader(body)); s3err.From(err).Code != s3err.MaxPostPreDataLengthExceededError {
			t.Errorf("%.80q: got %v", body, err)
		}
	}
}

func FuzzForm(f *testing.F) {
	f.Add(part("key", "${filename}") + part(`file; filename="a/b"`, "hello") + "--b--\r\n")
	f.Add(part("key", "k") + part("tagging", "<Tagging/>") + part("x-amz-meta-a", "1") + part("file", "") + part("c", "") + "--b--")
	f.Fuzz(func(t *testing.T, body string) {
		file, err := receive(strings.NewReader(body))
		if err == nil && !strings.Contains(body, string(file)) {
			t.Errorf("the file %q was never sent", file)
		}
		if err != nil && s3err.From(err).Status >= 500 {
			t.Errorf("the client's fault passes for the server's: %v", err)
		}
	})
}

const lenientPolicy = "\uFEFF" + `{ "expiration": "2030-01-01T12:00:00.000Z",` + "\r\n" + `"conditions": [
	{"Success_Action_Status": 201}, ["STARTS-WITH", "$Key", "\$5,]\v\\$"],
	["content-length-range", "2", 90], ["content-length-range", 0, 10],
], }`

func TestPolicyMayBeWrittenAsInTheManualOfAWS(t *testing.T) {
	p, err := parsePolicy(base64.StdEncoding.EncodeToString([]byte(lenientPolicy)))
	if err != nil {
		t.Fatal(err)
	}
	if p.least != 2 || p.most != 10 || p.conditions[0] != (condition{equals, "success_action_status", "201"}) ||
		p.conditions[1] != (condition{startsWith, "key", "$5,]\v\\$"}) {
		t.Errorf("got %+v", p)
	}
}

func FuzzPolicy(f *testing.F) {
	f.Add([]byte(lenientPolicy))
	f.Add([]byte(`{"expiration": "2030-01-01T12:00:00Z", "conditions": [{"a": null}, [], "\\v"]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if json.Valid(text) && !bytes.Equal(strictJSON(text), text) {
			t.Errorf("valid JSON became %q", strictJSON(text))
		}
		if p, err := parsePolicy(base64.StdEncoding.EncodeToString(text)); err == nil && (p.expiration.IsZero() || p.least < 0) {
			t.Errorf("accepted %+v", p)
		}
	})
}
