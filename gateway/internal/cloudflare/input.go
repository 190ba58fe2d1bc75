package cloudflare

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// maxSettingsBytes bounds a JSON body that holds no values.
const maxSettingsBytes = 512 << 10

// body returns the request's body, which fails once it passes limit bytes.
func (c call) body(limit int64) (io.Reader, error) {
	switch {
	case c.Length > limit:
		return nil, &http.MaxBytesError{Limit: limit}
	case c.Body == nil:
		return http.NoBody, nil
	}
	return http.MaxBytesReader(nil, c.Body, limit), nil
}

// decode reads a JSON body, whatever its Content-Type says. As on Cloudflare,
// unknown fields are ignored.
func (c call) decode(v any) error { return c.decodeUpTo(maxSettingsBytes, v) }

func (c call) decodeUpTo(limit int64, v any) error {
	body, err := c.body(limit)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), v); err != nil {
		return refuse(http.StatusBadRequest, codeMalformed, "the request body is not the JSON expected: %.200v", err)
	}
	return nil
}

// number returns a parameter of the query, or fallback if it is absent.
func (c call) number(name string, fallback, most int) (int, error) {
	text := c.query.Get(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, refuse(http.StatusBadRequest, codeParameter, "%s must be a whole number from 1 to %d, not %.40q", name, most, text)
	}
	return n, nil
}

// choice returns a parameter of the query, or the first option if it is absent.
func (c call) choice(name string, options ...string) (string, error) {
	text := c.query.Get(name)
	if text == "" {
		return options[0], nil
	}
	if !slices.Contains(options, text) {
		return "", refuse(http.StatusBadRequest, codeParameter, "%s must be %s, not %.40q", name, strings.Join(options, " or "), text)
	}
	return text, nil
}

// form returns the parts of a multipart body of at most limit bytes.
func (c call) form(limit int64) (*multipart.Reader, error) {
	kind, parameters, _ := mime.ParseMediaType(c.Header.Get("content-type"))
	if kind != "multipart/form-data" {
		return nil, refuse(http.StatusUnsupportedMediaType, codeMalformed, "the request body must be multipart/form-data")
	}
	body, err := c.body(limit)
	if err != nil {
		return nil, err
	}
	return multipart.NewReader(body, parameters["boundary"]), nil
}

// malformed blames the client for an error in reading its form.
func malformed(err error) error {
	if err != nil && failureOf(err).status >= http.StatusInternalServerError {
		return refuse(http.StatusBadRequest, codeMalformed, "read the form: %.200v", err)
	}
	return err
}
