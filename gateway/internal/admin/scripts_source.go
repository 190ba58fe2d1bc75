package admin

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *API) source(ctx context.Context, c call) (any, error) {
	source, id, err := a.Scripts.Source(ctx, c.names[0])
	if err != nil {
		return nil, scriptError(err)
	}
	kept := adminapi.KeptSource{ID: id, Modules: make([]adminapi.KeptModule, len(source.Modules)), Bundled: source.Bundled}
	for i, m := range source.Modules {
		kept.Modules[i] = adminapi.KeptModule{Name: m.Name, Type: m.ContentType, Size: len(m.Content)}
		if i < source.Texts {
			kept.Modules[i].Text = new(string(m.Content))
		}
	}
	return kept, nil
}

func (a *API) setSource(ctx context.Context, c call) (any, error) {
	var edit adminapi.Edit
	if err := c.decode(&edit, maxDeployBytes); err != nil {
		return nil, err
	}
	release, err := a.applyEdit(ctx, c.names[0], edit)
	if errors.Is(err, functions.ErrStale) {
		return nil, refuse(http.StatusConflict, "%v: copy your changes, and read it again", functions.ErrStale)
	} else if err != nil {
		return nil, scriptError(err)
	}
	a.Log.Info("script deployed", "script", release.Name, "version", release.Version, "live", true)
	described, err := a.script(ctx, release.Name)
	described.Release = release
	return described, err
}

func (a *API) applyEdit(ctx context.Context, name string, edit adminapi.Edit) (functions.Release, error) {
	note, language := functions.Note{Message: edit.Message}, cmp.Or(edit.Language, "js")
	contentType := map[string]string{"js": "application/javascript+module", "ts": "application/typescript"}[language]
	switch {
	case edit.ID != "" && edit.Source+edit.Language == "":
		return a.Scripts.EditSource(ctx, name, edit.ID, edit.Modules, note)
	case edit.Source == "" || edit.ID != "" || edit.Modules != nil:
		return functions.Release{}, refuse(http.StatusBadRequest, `the request body needs either "source", or "id" and "modules"`)
	case contentType == "":
		return functions.Release{}, refuse(http.StatusBadRequest, `"language" must be js or ts`)
	}
	return a.Scripts.SetSource(ctx, name, functions.Module{Name: "index." + language, ContentType: contentType, Content: []byte(edit.Source)}, note)
}
