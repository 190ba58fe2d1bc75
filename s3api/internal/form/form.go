// Package form reads an upload that a browser posts as multipart/form-data.
//
// The fields come first, and say who may store what. Once they have met their
// policy, the form is restated as a plain upload whose body is the file, so
// that it takes the same path as a PUT and the file is never held whole.
package form

import (
	"bufio"
	"io"
	"mime"
	"mime/multipart"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/payload"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/sigv4"
)

const (
	// maxFieldBytes bounds all that precedes the file, as on AWS, and also all
	// that follows it. Anyone can make the server hold this much.
	maxFieldBytes = 20 << 10

	readBytes = 64 << 10 // the multipart reader alone would ask the socket for 4 KiB at a time

	fileField        = "file"
	filenameVariable = "${filename}"
)

// Form is a form whose fields have been read, and whose file has not.
type Form struct {
	Fields web.Header // each name once

	request *web.Request
	bucket  string
	file    file
}

// Expect refuses a request whose head shows that it is not a form.
func Expect(r *web.Request) error {
	_, err := boundaryOf(r)
	return err
}

func boundaryOf(r *web.Request) (string, error) {
	kind, params, err := mime.ParseMediaType(r.Header.Get("content-type"))
	switch {
	case kind != "multipart/form-data":
		return "", s3err.New(s3err.PreconditionFailed, "A POST to a bucket must have the Content-Type multipart/form-data.")
	case err != nil || params["boundary"] == "":
		return "", s3err.New(s3err.MalformedPOSTRequest, "The form's Content-Type must name its boundary.")
	default:
		return params["boundary"], nil
	}
}

// Read reads a form that was posted to bucket, up to the start of its file.
func Read(r *web.Request, bucket string) (*Form, error) {
	boundary, err := boundaryOf(r)
	if err != nil {
		return nil, err
	}
	body, err := payload.Open(&web.Request{Body: r.Body, Length: r.Length}, &sigv4.Proof{})
	if err != nil {
		return nil, err
	}
	source := &allowance{source: bufio.NewReaderSize(body, readBytes), left: maxFieldBytes}
	f := &Form{request: r, bucket: bucket}
	f.file = file{source: source, parts: multipart.NewReader(source, boundary), most: blobstore.MaxPutBytes}
	filename, err := f.readFields()
	if err != nil {
		return nil, err
	}
	source.lift()
	return f, f.expand(filename)
}

func (f *Form) readFields() (filename string, err error) {
	for {
		part, err := f.file.parts.NextRawPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a form that was cut short.
			return "", notOneFile()
		} else if err != nil {
			return "", f.file.source.explain(err)
		}
		name := strings.ToLower(part.FormName())
		if name == fileField {
			f.file.part = part
			return filenameOf(part), nil
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return "", f.file.source.explain(err)
		}
		if name == "" {
			return "", s3err.New(s3err.MalformedPOSTRequest, "Each part of a form needs a Content-Disposition with a name.")
		}
		if earlier, ok := f.Fields.Lookup(name); ok {
			f.Fields.Set(name, earlier+","+string(value))
		} else {
			f.Fields.Add(name, string(value))
		}
	}
}

// filenameOf drops the folders that some browsers send, on any system.
func filenameOf(part *multipart.Part) string {
	_, params, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
	path := params["filename"]
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

// expand puts the file's name wherever a field asks for it.
func (f *Form) expand(filename string) error {
	size := 0
	for i, field := range f.Fields {
		size += len(field.Value) + strings.Count(field.Value, filenameVariable)*(len(filename)-len(filenameVariable))
		if size > maxFieldBytes {
			return fieldsTooLong()
		}
		f.Fields[i].Value = strings.ReplaceAll(field.Value, filenameVariable, filename)
	}
	return nil
}

func notOneFile() error {
	return s3err.Argument(fileField, "", "A form must have exactly one field named file.")
}

func fieldsTooLong() error {
	return s3err.New(s3err.MaxPostPreDataLengthExceededError,
		"A form may have %d bytes before its file, and as many after it.", maxFieldBytes).
		With("MaxPostPreDataLengthBytes", strconv.Itoa(maxFieldBytes))
}
