package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// trailerPrefix begins a last line that holds a zip archive in base64. Bytes
// travel outside the JavaScript so that goja need not parse them, and so that
// a script has no function that compiles Wasm.
const trailerPrefix = "\n//# attachments="

// Attachment is a Wasm or data module. A program gets its value by name.
type Attachment struct {
	Name    string
	Kind    Kind
	Content []byte
}

func (a Attachment) module() Module {
	if a.Kind == Wasm {
		return Module{Name: a.Name, ContentType: wasmType, Content: a.Content}
	}
	return Module{Name: a.Name, ContentType: dataType, Content: a.Content}
}

// attachments collects them from esbuild's goroutines.
type attachments struct {
	mu     sync.Mutex
	byName map[string]Attachment
}

// load returns a module whose default export is content, as the given kind.
func (a *attachments) load(name string, kind Kind, content []byte) api.OnLoadResult {
	if kind == Text {
		return api.OnLoadResult{Contents: new(string(content)), Loader: api.LoaderText}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byName == nil {
		a.byName = map[string]Attachment{}
	}
	for other, taken := a.byName[name]; taken && other.Kind != kind; other, taken = a.byName[name] {
		name += "?" + string(kind) // one file, imported in two ways
	}
	a.byName[name] = Attachment{Name: name, Kind: kind, Content: content}
	return api.OnLoadResult{Contents: new(fmt.Sprintf("export default %s.attachment(%s);", ExportHook, quote(name)))}
}

func (a *attachments) pack() (string, error) {
	if len(a.byName) == 0 {
		return "", nil
	}
	var archive bytes.Buffer
	w, total := zip.NewWriter(&archive), 0
	for _, name := range slices.Sorted(maps.Keys(a.byName)) {
		file := a.byName[name]
		if total += len(file.Content); total > limits.AttachedBytes {
			return "", errAttachedSize()
		}
		entry, err := w.CreateHeader(&zip.FileHeader{Name: name, Comment: string(file.Kind), Method: zip.Deflate})
		if err == nil {
			_, err = entry.Write(file.Content)
		}
		if err != nil {
			return "", fmt.Errorf("attach %s: %w", name, err)
		}
	}
	err := w.Close()
	return trailerPrefix + base64.StdEncoding.EncodeToString(archive.Bytes()), err
}

func errAttachedSize() error {
	return fmt.Errorf("the Wasm and data modules are over the limit of %d MiB together", limits.AttachedBytes>>20)
}

// Unpack splits a bundle's code into its JavaScript and its attachments.
func Unpack(code []byte) (program []byte, files []Attachment, err error) {
	last := max(0, bytes.LastIndexByte(code, '\n'))
	encoded, found := bytes.CutPrefix(code[last:], []byte(trailerPrefix))
	if !found {
		return code, nil, nil
	}
	if files, err = unzip(encoded); err != nil {
		return nil, nil, fmt.Errorf("read the attached modules: %w", err)
	}
	return code[:last], files, nil
}

func unzip(encoded []byte) ([]Attachment, error) {
	archive, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return nil, err
	}
	r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // the names are not paths
		return nil, err
	}
	var files []Attachment
	room := uint64(limits.AttachedBytes)
	for _, file := range r.File {
		if file.UncompressedSize64 > room {
			return nil, errAttachedSize()
		}
		room -= file.UncompressedSize64
		content := make([]byte, file.UncompressedSize64)
		entry, err := file.Open()
		if err == nil {
			_, err = io.ReadFull(entry, content)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, Attachment{Name: file.Name, Kind: Kind(file.Comment), Content: content})
	}
	return files, nil
}
