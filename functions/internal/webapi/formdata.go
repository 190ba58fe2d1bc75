package webapi

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/formdata"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/mimetype"
)

type formData struct{ entries []formEntry }

type formEntry struct {
	name  string
	value goja.Value // a string or a File
}

func (s *Scope) formDataClass(name string) *js.Class[formData] {
	c := js.NewClass(s.Realm, name, func(js.Call) *formData { return &formData{} })
	c.Method("has", func(f *formData, call js.Call) goja.Value {
		return s.ToValue(slices.ContainsFunc(f.entries, entryNamed(s.Text(call, 0))))
	})
	c.Method("get", func(f *formData, call js.Call) goja.Value {
		named := entryNamed(s.Text(call, 0))
		if i := slices.IndexFunc(f.entries, named); i >= 0 {
			return f.entries[i].value
		}
		return goja.Null()
	})
	c.Method("getAll", func(f *formData, call js.Call) goja.Value {
		var values []any
		name := s.Text(call, 0)
		for _, e := range f.entries {
			if e.name == name {
				values = append(values, e.value)
			}
		}
		return s.NewArray(values...)
	})
	c.Action("append", func(f *formData, call js.Call) {
		e := s.newFormEntry(call)
		f.entries = append(f.entries, e)
	})
	c.Action("set", func(f *formData, call js.Call) {
		e := s.newFormEntry(call)
		f.entries = replaceAll(f.entries, entryNamed(e.name), e)
	})
	c.Action("delete", func(f *formData, call js.Call) {
		named := entryNamed(s.Text(call, 0))
		f.entries = slices.DeleteFunc(f.entries, named)
	})
	c.Pairs("FormData Iterator", func(f *formData) js.PairAt { return f.at })
	return c
}

func entryNamed(name string) func(formEntry) bool {
	return func(e formEntry) bool { return e.name == name }
}

// newFormEntry reads the arguments of append and set.
func (s *Scope) newFormEntry(call js.Call) formEntry {
	s.Need(call, 2)
	name, value, filename := s.Text(call, 0), call.Argument(1), call.Argument(2)
	b := js.As[blob](s.Realm, value)
	if b == nil {
		return formEntry{name, s.ToValue(value.String())}
	}
	if b.isFile && goja.IsUndefined(filename) {
		return formEntry{name, value}
	}
	file := *b
	if !b.isFile {
		file = *s.newFile(b.data, b.mediaType, name) // as on Cloudflare; the standard says "blob"
	}
	if !goja.IsUndefined(filename) {
		file.name = filename.String()
	}
	return formEntry{name, s.files().Wrap(&file)}
}

func (s *Scope) encodeFormData(f *formData) (body []byte, contentType string) {
	parts := make([]formdata.Part, len(f.entries))
	for i, e := range f.entries {
		if file := js.As[blob](s.Realm, e.value); file != nil {
			parts[i] = formdata.Part{Name: e.name, Data: file.data, IsFile: true, Filename: file.name, Type: file.mediaType}
		} else {
			parts[i] = formdata.Part{Name: e.name, Data: textBytes(e.value.String())}
		}
	}
	body, contentType, err := formdata.Encode(parts)
	s.Must(err)
	return body, contentType
}

// parseFormData is formData(), once the body has been read.
func (s *Scope) parseFormData(body []byte, contentType string) goja.Value {
	var entries []formEntry
	switch mimetype.Essence(contentType) {
	case "multipart/form-data":
		entries = s.multipartEntries(body, contentType)
	case "application/x-www-form-urlencoded":
		entries = s.urlencodedEntries(string(body))
	default:
		panic(s.NewTypeError("formData() needs a Content-Type of multipart/form-data or application/x-www-form-urlencoded, not %.100q", contentType))
	}
	return s.forms().Wrap(&formData{entries})
}

func (s *Scope) multipartEntries(body []byte, contentType string) []formEntry {
	boundary, _ := mimetype.Parameter(contentType, "boundary")
	parts, err := formdata.Parse(body, boundary)
	s.Must(err)
	entries := make([]formEntry, len(parts))
	for i, p := range parts {
		if entries[i].name = validText([]byte(p.Name)); p.IsFile {
			entries[i].value = s.files().Wrap(s.newFile(p.Data, normalType(p.Type), validText([]byte(p.Filename))))
		} else {
			entries[i].value = s.ToValue(validText(p.Data))
		}
	}
	return entries
}

func (s *Scope) urlencodedEntries(body string) (entries []formEntry) {
	if strings.Count(body, "&") >= limits.FormEntries {
		s.Must(formdata.ErrTooManyEntries)
	}
	for _, p := range parseForm(body) {
		entries = append(entries, formEntry{p.name, s.ToValue(p.value)})
	}
	return entries
}

func (f *formData) at(i int) (name string, value any, ok bool) {
	if i >= len(f.entries) {
		return "", nil, false
	}
	return f.entries[i].name, f.entries[i].value, true
}
