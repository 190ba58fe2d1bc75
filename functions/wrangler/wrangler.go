// Package wrangler reads a Worker's wrangler.toml, wrangler.json or wrangler.jsonc.
package wrangler

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/bundle"
	"github.com/ledgestore/ledge/functions/internal/cron"
	"github.com/ledgestore/ledge/functions/internal/settings"
)

// Options are the choices that a command line makes.
type Options struct {
	Env  string // a section of "env"; empty for the top level
	Name string // replaces the script's name
}

// Project is what a config says about one script.
type Project struct {
	File     string // the config that was read
	Name     string
	Settings settings.Settings
	KeepVars bool    // those of the last version stay, where Settings does not name them
	Assets   *Assets // nil if there are none

	Migrations    settings.Migrations
	DatabaseNames map[string]string // of D1 databases, by id
	Hyperdrives   map[string]string // local connection strings, by id

	// Each of these is nil if the config leaves it as it is.
	Crons, Routes, Domains []string
	OwnHost                *bool

	main  string
	build bundle.Options
}

// Load reads the config that path is or holds. Anything in it that would
// change how the script behaves and is not supported is an error that names it.
func Load(path string, opts Options) (*Project, error) {
	file, err := locate(path)
	if err != nil {
		return nil, err
	}
	p := &Project{File: file}
	if err := p.load(opts); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return p, nil
}

// Build bundles the project's main module with its imports. One that has only assets gives no code.
func (p *Project) Build() (bundle.Bundle, error) {
	if p.main == "" {
		return bundle.Bundle{}, nil
	}
	return bundle.Build(p.main, p.build)
}

func (p *Project) load(opts Options) error {
	data, err := readJSON(p.File)
	if err != nil {
		return err
	}
	top := table{faults: new(faults)}
	if json.Unmarshal(data, &top.fields) != nil {
		return errors.New("the file must hold one object, nested at most 10,000 deep")
	}
	config, name, err := environment(top, opts.Env)
	if err != nil {
		return err
	}
	if p.Name = cmp.Or(opts.Name, name); p.Name == "" {
		config.faults.add(`"name" is missing: add it, or give --name`)
	}
	p.readSettings(config)
	p.readState(config)
	p.readAssets(config)
	p.readTriggers(config)
	if err := p.readBuild(config); err != nil {
		return err
	}

	// These concern only Cloudflare's account and network, or wrangler itself.
	config.finish("$schema", "account_id", "compliance_region", "usage_model", "preview_urls", "placement",
		"observability", "logpush", "upload_source_maps", "send_metrics", "dev", "find_additional_modules",
		"minify", "keep_names", "no_bundle", "base_dir", "preserve_file_names")
	if len(*config.faults) > 0 {
		return errors.New(config.faults.summary())
	}
	return cmp.Or(p.Settings.Check(), cron.Check(p.Crons))
}

func (p *Project) readSettings(config table) {
	p.Settings = settings.Settings{
		CompatibilityDate:  config.text("compatibility_date"),
		CompatibilityFlags: take[[]string](config, "compatibility_flags", "a list of strings"),
		Bindings:           bindings(config, p.Name),
	}
	limits := config.table("limits")
	p.Settings.CPUMillis = take[int](limits, "cpu_ms", "a whole number")
	limits.finish()
	p.KeepVars = take[bool](config, "keep_vars", "true or false")
}

func (p *Project) readBuild(config table) error {
	if _, ok := config.fields["main"]; ok || p.Assets == nil {
		p.main = beside(p.File, config.required("main"))
	}
	p.build = bundle.Options{
		Define:      take[map[string]string](config, "define", "an object of strings"),
		Alias:       take[map[string]string](config, "alias", "an object of strings"),
		JSXFactory:  config.text("jsx_factory"),
		JSXFragment: config.text("jsx_fragment"),
		Rules:       take[[]bundle.Rule](config, "rules", "a list of rules"),
		Globals:     map[string]bundle.Global{},

		CompatibilityDate:  p.Settings.CompatibilityDate,
		CompatibilityFlags: p.Settings.CompatibilityFlags,
	}
	// The bundler works from the module's folder, and these are relative to the config's.
	file, err := filepath.Abs(p.File)
	if tsconfig := config.text("tsconfig"); tsconfig != "" {
		p.build.TSConfig = beside(file, tsconfig)
	}
	for name, target := range p.build.Alias {
		if strings.HasPrefix(target, ".") {
			p.build.Alias[name] = beside(file, target)
		}
	}
	for key, global := range map[string]bundle.Global{"wasm_modules": {Kind: bundle.Wasm}, "text_blobs": {Kind: bundle.Text}, "data_blobs": {Kind: bundle.Data}} {
		for name, path := range take[map[string]string](config, key, "an object of strings") {
			global.Path = beside(file, path)
			p.build.Globals[name] = global
		}
	}
	return err
}

// beside resolves a path that file gives, which may have been written on Windows.
func beside(file, path string) string {
	if path = strings.ReplaceAll(path, `\`, "/"); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
