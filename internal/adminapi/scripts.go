package adminapi

import (
	"context"
	"net/http"
	"net/url"

	"github.com/ledgestore/ledge/functions"
)

// MaxAssetBatch bounds the files of one call of PutAssets. Their content may
// come to functions.MaxAssetBytes.
const MaxAssetBatch = 1000

// Deployment is a new version of a script.
type Deployment struct {
	Bundle functions.Bundle `json:"bundle"`
	functions.DeployOptions
	functions.Note
	Keep   []functions.BindingKind `json:"keep_bindings,omitempty"` // beside secrets, which always stay
	Assets *functions.DraftAssets  `json:"assets,omitempty"`

	Migrations functions.Migrations `json:"migrations,omitzero"`

	// These describe what is to be created for a binding if it is missing, by id.
	DatabaseNames map[string]string `json:"database_names,omitempty"`
	Hyperdrives   map[string]string `json:"hyperdrives,omitempty"` // connection strings

	// Standby stores the version and changes nothing else.
	Standby bool `json:"standby,omitempty"`

	Crons   []string `json:"crons,omitzero"` // nil leaves them as they are
	Routing Routing  `json:"routing,omitzero"`

	// Bucket, if set, gets the script attached. Other attachments stay.
	Bucket    string `json:"bucket,omitempty"`
	Anonymous bool   `json:"anonymous,omitempty"`
}

// Script is a deployed script. The answer to a deploy has the version that it made, live or not.
type Script struct {
	functions.Script
	Routing
	URL     string   `json:"url"`
	Buckets []string `json:"buckets"`           // that it is attached to
	Created []string `json:"created,omitempty"` // the bindings whose bucket or namespace this deploy made
}

// Activation makes a kept version of a script live.
type Activation struct {
	Version string `json:"version,omitempty"` // its id or number; empty to roll back one step
	Message string `json:"message,omitempty"`
}

// Activated is the outcome of an Activation.
type Activated struct {
	functions.Deployment
	Number         int      `json:"number"`                    // of the version
	ChangedSecrets []string `json:"changed_secrets,omitempty"` // in which it differs from the one that it replaced
}

// KeptSource is the code of a script's live version. One that has only assets has no modules.
type KeptSource struct {
	ID      string       `json:"id,omitempty"`
	Modules []KeptModule `json:"modules"`           // the main one first
	Bundled bool         `json:"bundled,omitempty"` // the first is the whole program, as it runs
}

// KeptModule is one module of a KeptSource.
type KeptModule struct {
	Name string  `json:"name"`
	Type string  `json:"type"`
	Size int     `json:"size"`
	Text *string `json:"text,omitempty"` // nil for Wasm and data
}

// Edit is new code for a script, which keeps its settings. It has either a Source,
// which replaces all the code, or new texts for some Modules of the KeptSource with that ID.
type Edit struct {
	Source   string            `json:"source,omitempty"`
	Language string            `json:"language,omitempty"` // "ts", or by default "js"
	ID       string            `json:"id,omitempty"`
	Modules  map[string]string `json:"modules,omitempty"`
	Message  string            `json:"message,omitempty"`
}

// AssetFile is one file of an upload of static assets.
type AssetFile struct {
	Hash    string `json:"hash"`
	Type    string `json:"type,omitempty"`
	Content []byte `json:"content"`
}

func scriptPath(name, rest string) string { return "/scripts/" + url.PathEscape(name) + rest }

// Scripts returns every script, by name.
func (c *Client) Scripts(ctx context.Context) ([]Script, error) {
	return call[[]Script](ctx, c, http.MethodGet, "/scripts", nil)
}

// Deploy creates a script or replaces its code.
func (c *Client) Deploy(ctx context.Context, name string, d Deployment) (Script, error) {
	return call[Script](ctx, c, http.MethodPut, scriptPath(name, ""), d)
}

// DeleteScript deletes a script that no bucket uses, and returns what it was.
func (c *Client) DeleteScript(ctx context.Context, name string) (Script, error) {
	return call[Script](ctx, c, http.MethodDelete, scriptPath(name, ""), nil)
}

// Script describes one script.
func (c *Client) Script(ctx context.Context, name string) (Script, error) {
	return call[Script](ctx, c, http.MethodGet, scriptPath(name, ""), nil)
}

// Versions returns the versions that a script keeps, newest first.
func (c *Client) Versions(ctx context.Context, name string) ([]functions.Release, error) {
	return call[[]functions.Release](ctx, c, http.MethodGet, scriptPath(name, "/versions"), nil)
}

// Deployments returns when a script's versions went live, newest first.
func (c *Client) Deployments(ctx context.Context, name string) ([]functions.Deployment, error) {
	return call[[]functions.Deployment](ctx, c, http.MethodGet, scriptPath(name, "/deployments"), nil)
}

// Activate makes a kept version live.
func (c *Client) Activate(ctx context.Context, name string, a Activation) (Activated, error) {
	return call[Activated](ctx, c, http.MethodPost, scriptPath(name, "/deployments"), a)
}

// SetSecrets deploys a version in which each secret has the value given, or is gone if that is nil.
func (c *Client) SetSecrets(ctx context.Context, name string, changes map[string]*string) (functions.Release, error) {
	return call[functions.Release](ctx, c, http.MethodPatch, scriptPath(name, "/secrets"), changes)
}

// SetCrons replaces a script's cron triggers.
func (c *Client) SetCrons(ctx context.Context, name string, crons []string) (Script, error) {
	return call[Script](ctx, c, http.MethodPut, scriptPath(name, "/crons"), crons)
}

// BeginAssets starts an upload of static files, for a Deployment to name.
func (c *Client) BeginAssets(ctx context.Context, name string, files functions.AssetManifest) (functions.AssetUpload, error) {
	return call[functions.AssetUpload](ctx, c, http.MethodPost, scriptPath(name, "/assets"), files)
}

// PutAssets stores some of the files that an upload lacks.
func (c *Client) PutAssets(ctx context.Context, name, upload string, files []AssetFile) error {
	_, err := call[struct{}](ctx, c, http.MethodPost, scriptPath(name, "/assets/"+url.PathEscape(upload)), files)
	return err
}
