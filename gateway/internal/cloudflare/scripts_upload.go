package cloudflare

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/ledgestore/ledge/functions"
)

const (
	maxUploadParts = 1000

	// maxUploadBytes fits the modules, metadata in which JSON may spell a byte
	// with six, and the head of each part.
	maxUploadBytes   = functions.MaxUploadBytes + maxMetadataBytes + maxUploadParts<<10
	maxMetadataBytes = 6*(functions.MaxEnvBytes+functions.MaxRulesBytes) + maxSettingsBytes
)

// metadata is the part of an upload that says what the others are.
type metadata struct {
	MainModule string `json:"main_module"`
	BodyPart   string `json:"body_part"` // in its place, for a service worker

	CompatibilityDate  string   `json:"compatibility_date"`
	CompatibilityFlags []string `json:"compatibility_flags"`
	Limits             struct {
		CPUMillis int `json:"cpu_ms"`
	} `json:"limits"`

	Bindings     []uploadedBinding       `json:"bindings"`
	KeepBindings []functions.BindingKind `json:"keep_bindings"`
	Assets       *uploadedAssets         `json:"assets"`
	KeepAssets   bool                    `json:"keep_assets"`
	Annotations  annotations             `json:"annotations"`
	Migrations   functions.Migrations    `json:"migrations"`
	Exports      json.RawMessage         `json:"exports"`
	unsupported
}

type uploadedBinding struct {
	functions.Binding
	Part       string `json:"part"`        // that a service worker's global holds
	DatabaseID string `json:"database_id"` // which wrangler sends in place of id
}

// unsupported is the settings without which a script would not do its job.
type unsupported struct {
	Containers     []struct{} `json:"containers"`
	Tails          []struct{} `json:"tail_consumers"`
	StreamingTails []struct{} `json:"streaming_tail_consumers"`
}

func (u unsupported) check() error {
	switch {
	case len(u.Containers) > 0:
		return invalidScript("containers are not supported")
	case len(u.Tails) > 0 || len(u.StreamingTails) > 0:
		return invalidScript("tail consumers are not supported")
	}
	return nil
}

func invalidScript(format string, args ...any) error {
	return refuse(http.StatusBadRequest, codeInvalidScript, format, args...)
}

// draft reads an upload and bundles it.
func (a *API) draft(c call) (d functions.Draft, err error) {
	m, modules, err := c.scriptUpload()
	if err = cmp.Or(err, m.check()); err != nil {
		return d, err
	}
	d = functions.Draft{Note: functions.Note(m.Annotations), Keep: m.KeepBindings, KeepAssets: m.KeepAssets, Migrations: m.Migrations}
	if m.Exports != nil && json.Unmarshal(m.Exports, &d.Migrations.Exports) != nil {
		return d, invalidScript("exports must have an object for each export")
	}
	d.Settings = functions.DeployOptions{CPUMillis: m.Limits.CPUMillis, CompatibilityDate: m.CompatibilityDate, CompatibilityFlags: m.CompatibilityFlags}
	upload := functions.Upload{Main: cmp.Or(m.MainModule, m.BodyPart), Modules: modules, Options: functions.BuildOptions{
		CompatibilityDate: m.CompatibilityDate, CompatibilityFlags: m.CompatibilityFlags, Globals: map[string]functions.Global{},
	}}
	for _, b := range m.Bindings {
		switch globals := upload.Options.Globals; b.Kind {
		case "wasm_module":
			globals[b.Name] = functions.Global{Kind: functions.WasmGlobal, Path: b.Part}
		case "text_blob":
			globals[b.Name] = functions.Global{Kind: functions.TextGlobal, Path: b.Part}
		case "data_blob":
			globals[b.Name] = functions.Global{Kind: functions.DataGlobal, Path: b.Part}
		default:
			b.ID = cmp.Or(b.DatabaseID, b.ID)
			d.Settings.Bindings = append(d.Settings.Bindings, b.Binding)
		}
	}
	if err := d.Settings.Check(); err != nil { // before the work of bundling
		return d, invalidScript("%v", err)
	}
	if m.Assets != nil {
		if d.Assets, err = a.draftAssets(c.names[0], m.Assets); err != nil {
			return d, err
		}
	}
	switch {
	case upload.Main != "":
		d.Code, err = functions.BuildUpload(upload)
	case len(modules) > 0:
		err = invalidScript("the metadata must name a part as main_module or body_part")
	}
	return d, err
}

func (c call) scriptUpload() (m metadata, modules []functions.Module, _ error) {
	form, err := c.form(maxUploadBytes)
	if err != nil {
		return m, nil, err
	}
	var text []byte
	for {
		part, err := form.NextPart()
		switch {
		case err == io.EOF && text == nil: //nolint:errorlint // A wrapped EOF is a form cut short.
			err = errors.New(`it has no "metadata"`)
		case err == io.EOF: //nolint:errorlint // As above.
			err = json.Unmarshal(text, &m)
			return m, modules, malformed(err)
		case err != nil:
		case len(modules) > maxUploadParts:
			err = fmt.Errorf("it has more than %d modules", maxUploadParts)
		case part.FormName() == "metadata" && text == nil:
			text, err = io.ReadAll(http.MaxBytesReader(nil, part, maxMetadataBytes))
		default:
			module := functions.Module{Name: part.FormName(), ContentType: part.Header.Get("Content-Type")}
			module.Content, err = io.ReadAll(part)
			modules = append(modules, module)
		}
		if err != nil {
			return m, nil, malformed(err)
		}
	}
}
