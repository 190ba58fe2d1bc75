package admin

import (
	"cmp"
	"context"
	"net/http"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

const (
	maxSourceBytes = 1 << 20 // as much as a version keeps

	javaScriptType = "application/javascript+module"
	typeScriptType = "application/typescript"
)

func (a *API) source(ctx context.Context, c call) (any, error) {
	file, kept, err := a.Scripts.Source(ctx, c.names[0])
	switch {
	case err != nil:
		return nil, scriptError(err)
	case !kept:
		return adminapi.KeptSource{Reason: "Only a version built from one JavaScript or TypeScript file of up to 1 MiB, " +
			"with no build options, keeps its source. Change this one where it was written, and deploy it again."}, nil
	case file.ContentType == typeScriptType:
		return adminapi.KeptSource{Source: string(file.Content), Language: "ts", Editable: true}, nil
	}
	return adminapi.KeptSource{Source: string(file.Content), Language: "js", Editable: true}, nil
}

func (a *API) setSource(ctx context.Context, c call) (any, error) {
	var edit adminapi.Edit
	if err := c.decode(&edit, 6*maxSourceBytes+maxBodyBytes); err != nil {
		return nil, err
	}
	language := cmp.Or(edit.Language, "js")
	contentType := map[string]string{"js": javaScriptType, "ts": typeScriptType}[language]
	switch {
	case contentType == "":
		return nil, refuse(http.StatusBadRequest, `"language" must be js or ts`)
	case edit.Source == "":
		return nil, refuse(http.StatusBadRequest, `the request body needs "source"`)
	case len(edit.Source) > maxSourceBytes:
		return nil, refuse(http.StatusRequestEntityTooLarge, "the source is over the limit of %d bytes: use ledge deploy", maxSourceBytes)
	}
	file := functions.Module{Name: "index." + language, ContentType: contentType, Content: []byte(edit.Source)}
	release, err := a.Scripts.SetSource(ctx, c.names[0], file, functions.Note{Message: edit.Message})
	if err != nil {
		return nil, scriptError(err)
	}
	a.Log.Info("script deployed", "script", release.Name, "version", release.Version, "live", true)
	described, err := a.script(ctx, release.Name)
	described.Release = release
	return described, err
}
