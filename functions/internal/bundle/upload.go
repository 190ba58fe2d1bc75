package bundle

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

const (
	uploadNamespace = "upload"
	byteOrderMark   = "\uFEFF"
	mapComment      = "//# sourceMappingURL="

	javaScriptType = "application/javascript+module"
	typeScriptType = "application/typescript"
	jsonType       = "application/json"
	textType       = "text/plain"
	dataType       = "application/octet-stream"
	wasmType       = "application/wasm"
	sourceMapType  = "application/source-map"
)

// Upload is a script as Cloudflare's API receives it.
type Upload struct {
	Main    string // the metadata's main_module or body_part
	Modules []Module
	Options Options
}

// Module is one part of an upload.
type Module struct {
	Name        string
	ContentType string // gives its kind, or marks it as a source map
	Content     []byte
}

// upload finds modules among the parts, and never on the server's disk.
type upload struct {
	*build
	parts map[string]Module // by clean name
	loose bool              // imports may be written as in a folder
}

// BuildUpload bundles modules that were sent rather than found on disk.
func BuildUpload(sent Upload) (Bundle, error) { return buildUpload(sent, false) }

func buildUpload(sent Upload, loose bool) (Bundle, error) {
	if len(sent.Modules) > limits.UploadModules {
		return Bundle{}, fmt.Errorf("the upload has %d modules; the limit is %d", len(sent.Modules), limits.UploadModules)
	}
	// No plugin is asked about `import("./" + name)`: esbuild lists the folder.
	// So that is one that cannot exist, and is too deep to climb out of.
	nowhere := "/dev/null" + strings.Repeat("/-", 256)
	u := &upload{build: &build{Options: sent.Options, main: "./" + clean(sent.Main), dir: nowhere, shown: sent.Main}, parts: map[string]Module{}, loose: loose}
	total := 0
	for _, m := range sent.Modules {
		if _, taken := u.parts[clean(m.Name)]; taken {
			return Bundle{}, fmt.Errorf("the upload has two modules called %.200q", m.Name)
		}
		if total += len(m.Content); total > limits.UploadBytes {
			return Bundle{}, fmt.Errorf("the upload is over the limit of %d MiB", limits.UploadBytes>>20)
		}
		u.parts[clean(m.Name)] = m
	}
	main, ok := u.parts[clean(sent.Main)]
	if !ok {
		return Bundle{}, fmt.Errorf("the upload has no part called %.200q, which should be its main module", sent.Main)
	}
	u.keepNames = !bytes.Contains(main.Content, []byte("__name(")) // or wrangler has seen to it
	u.modules = api.Plugin{Name: "upload", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: ".*"}, u.resolve)
		build.OnLoad(api.OnLoadOptions{Filter: ".*"}, u.load)
	}}
	out, err := u.run()
	if err == nil {
		out.Source = u.keep()
	}
	return out, err
}

func clean(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

// resolve takes every import as relative to its importer, as workerd does, and then to the root.
func (u *upload) resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	names := []string{path.Join(path.Dir(args.Importer), args.Path), args.Path}
	namespace := uploadNamespace
	if global, ok := u.Globals[strings.TrimPrefix(args.Path, globalPrefix)]; ok && args.Namespace == builtinNamespace {
		names, namespace = []string{global.Path}, string(global.Kind)
	} else if args.Namespace != uploadNamespace || path.IsAbs(args.Path) {
		names = names[1:]
	} else if strings.HasPrefix(args.Path, ".") {
		names = names[:1]
	}
	if u.loose {
		names = append(names, spellings(names[0])...)
	}
	for _, name := range names {
		if _, ok := u.parts[clean(name)]; ok {
			return api.OnResolveResult{Path: clean(name), Namespace: namespace}, nil
		}
	}
	if args.Kind == api.ResolveJSDynamicImport || args.Kind == api.ResolveJSRequireCall {
		return api.OnResolveResult{External: true}, nil // it throws if it is ever run
	}
	return refuse(fmt.Sprintf("No such module %.200q was uploaded", clean(names[0]))), nil
}

// spellings lists the files that an import may stand for, in esbuild's order.
func spellings(name string) []string {
	return []string{name + ".ts", name + ".js", name + ".json", strings.TrimSuffix(name, ".js") + ".ts", name + "/index.ts", name + "/index.js"}
}

func isCode(contentType string) bool {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	return slices.Contains([]string{javaScriptType, "text/javascript+module", "application/javascript", "text/javascript", typeScriptType}, mediaType)
}

func (u *upload) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	m, ok := u.parts[args.Path]
	if !ok || args.Namespace == "file" {
		return api.OnLoadResult{}, errors.New("only uploaded modules can be imported")
	}
	if args.Namespace != uploadNamespace { // a global, whose binding gives its kind
		return u.attached.load(args.Path, Kind(args.Namespace), m.Content), nil
	}
	switch mediaType, _, _ := mime.ParseMediaType(m.ContentType); {
	case isCode(mediaType):
		source := strings.TrimPrefix(string(m.Content), byteOrderMark) + "\n" + mapComment + u.sourceMap(args.Path)
		loader := api.LoaderJS
		if mediaType == typeScriptType {
			loader = api.LoaderTS
		}
		return api.OnLoadResult{Contents: &source, Loader: loader, ResolveDir: u.dir}, nil
	case mediaType == jsonType:
		return api.OnLoadResult{Contents: new(string(m.Content)), Loader: api.LoaderJSON}, nil
	case mediaType == textType:
		return u.attached.load(args.Path, Text, m.Content), nil
	case mediaType == dataType:
		return u.attached.load(args.Path, Data, m.Content), nil
	case mediaType == wasmType:
		return u.attached.load(args.Path, Wasm, m.Content), nil
	}
	return api.OnLoadResult{}, fmt.Errorf("the module %.200q has the type %.80q, which is not supported", m.Name, m.ContentType)
}

// sourceMap returns the URL of a module's map. It comes last, so it overrides
// the module's own comment, which could name a file on the server.
func (u *upload) sourceMap(name string) string {
	named := name + ".map"
	source := u.parts[name].Content
	if at := bytes.LastIndex(source, []byte(mapComment)); at >= 0 {
		line, _, _ := bytes.Cut(source[at+len(mapComment):], []byte("\n"))
		url := string(bytes.TrimSpace(line))
		if strings.HasPrefix(url, "data:") && !strings.ContainsAny(url, " \t\r\u2028\u2029") {
			return url
		}
		if beside := clean(path.Join(path.Dir(name), url)); u.parts[beside].Content != nil {
			named = beside
		}
	}
	if m, ok := u.parts[named]; ok {
		return "data:application/json;base64," + base64.StdEncoding.EncodeToString(m.Content)
	}
	return "none:"
}
