package wrangler

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/assets"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/web"
)

// DevVars names the file of secrets for development, which is never an asset.
const DevVars = ".dev.vars"

// Assets is a project's folder of static files.
type Assets struct {
	Directory string

	// Rules has the config's, and after Scan the folder's too.
	Rules assets.Rules

	// These are set by Scan.
	Manifest assets.Manifest
	Warnings []string
}

func (p *Project) readAssets(config table) {
	t := config.table("assets")
	if len(t.fields) == 0 {
		return
	}
	p.Assets = &Assets{Directory: beside(p.File, t.required("directory")), Rules: assets.Rules{
		HTMLHandling:     t.text("html_handling"),
		NotFoundHandling: t.text("not_found_handling"),
		WorkerFirst:      take[assets.WorkerFirst](t, "run_worker_first", "true, false or a list of paths"),
	}}
	if name := t.text("binding"); name != "" {
		p.Settings.Bindings = append(p.Settings.Bindings, settings.Binding{Name: name, Kind: settings.Assets})
	}
	if _, err := p.Assets.Rules.Check(); err != nil {
		config.faults.add(`"assets": %v`, err)
	}
	t.finish()
}

// Scan reads the folder.
func (a *Assets) Scan() (err error) {
	var ignored string
	for name, text := range map[string]*string{"_headers": &a.Rules.Headers, "_redirects": &a.Rules.Redirects, ".assetsignore": &ignored} {
		file := filepath.Join(a.Directory, name)
		content, err := readText(file, limits.RuleFileBytes)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", file, err)
		}
		*text = string(content)
	}
	if a.Warnings, err = a.Rules.Check(); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(a.Directory, "_worker.js")); err == nil && ignored == "" {
		return fmt.Errorf("%s has a _worker.js, whose code would be public: list it in a .assetsignore there, or add one that does not", a.Directory)
	}
	a.Manifest = assets.Manifest{}
	if err := a.walk("", parseIgnores("/.assetsignore\n/_headers\n/_redirects\n"+DevVars+"*\n"+ignored), nil); err != nil {
		return fmt.Errorf("read the assets: %w", err)
	}
	return nil
}

// walk adds what is at path. It follows links, but not to a folder that it is in.
func (a *Assets) walk(path string, ignored ignores, above []fs.FileInfo) error {
	info, err := os.Stat(a.file(path))
	switch {
	case path != "" && ignored.match(path, err != nil || info.IsDir()):
		return nil
	case err != nil:
		return err
	case path != "" && !info.IsDir():
		return a.add(path)
	case slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		return fmt.Errorf("%s is a link to a folder that holds it", a.file(path))
	}
	entries, err := os.ReadDir(a.file(path))
	for i := 0; err == nil && i < len(entries); i++ {
		err = a.walk(path+"/"+entries[i].Name(), ignored, append(above, info))
	}
	return err
}

func (a *Assets) file(path string) string {
	return filepath.Join(a.Directory, filepath.FromSlash(path))
}

func (a *Assets) add(path string) error {
	if len(a.Manifest) == limits.AssetFiles {
		return fmt.Errorf("%s has more than %d files", a.Directory, limits.AssetFiles)
	}
	content, _, hash, err := a.read(path)
	a.Manifest[path] = assets.File{Hash: hash, Size: int64(len(content))}
	return err
}

// Read returns a file of the manifest, as it was when it was scanned.
func (a *Assets) Read(path string) (content []byte, contentType string, err error) {
	content, contentType, hash, err := a.read(path)
	if err == nil && hash != a.Manifest[path].Hash {
		err = fmt.Errorf("%s changed during the deploy", a.file(path))
	}
	return content, contentType, err
}

func (a *Assets) read(path string) (content []byte, contentType, hash string, err error) {
	switch info, err := os.Stat(a.file(path)); {
	case err != nil:
		return nil, "", "", err
	case !info.Mode().IsRegular():
		return nil, "", "", fmt.Errorf("%s is not a regular file", a.file(path))
	case info.Size() > limits.AssetBytes:
		return nil, "", "", fmt.Errorf("%s is %d bytes; the limit is %d MiB", a.file(path), info.Size(), limits.AssetBytes>>20)
	}
	content, err = os.ReadFile(a.file(path))
	contentType = web.TypeByExtension(path)
	sum := sha256.New()
	sum.Write([]byte(contentType + "\n"))
	sum.Write(content)
	return content, contentType, hex.EncodeToString(sum.Sum(nil)[:16]), err
}
