package cloudflare

import (
	"context"
	"crypto/md5"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"

	"github.com/ledgestore/ledge/functions/d1"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/web"
)

// dumpRoutes take no key: the name of a file is the right to it.
func (a *API) dumpRoutes() []route {
	return []route{
		{http.MethodPut, adminapi.DumpPath, a.putDump},
		{http.MethodGet, adminapi.DumpPath, a.getDump},
		{http.MethodDelete, adminapi.DumpPath, func(ctx context.Context, c call) (any, error) {
			return nil, a.Scripts.Databases().Discard(ctx, c.query.Get("file"))
		}},
	}
}

// dumpURL has the file's name in its query, which is never logged.
func dumpURL(c call, file string) string {
	return c.Scheme + "://" + c.Host + adminapi.CloudflarePrefix + adminapi.DumpPath + "?file=" + file
}

func (a *API) putDump(ctx context.Context, c call) (any, error) {
	body, err := c.body(d1.MaxDumpBytes)
	if err != nil {
		return nil, err
	}
	sum := md5.New()
	if err := a.Scripts.Databases().Upload(ctx, c.query.Get("file"), io.TeeReader(body, sum), c.Length); err != nil {
		return nil, err
	}
	etag := hex.EncodeToString(sum.Sum(nil))
	response := success(fields{"etag": etag})
	response.Header.Set("etag", `"`+etag+`"`)
	return response, nil
}

func (a *API) getDump(ctx context.Context, c call) (any, error) {
	body, size, err := a.Scripts.Databases().Download(ctx, c.query.Get("file"))
	if err != nil {
		return nil, err
	}
	return &web.Response{Status: http.StatusOK, Header: web.Header{{Name: "content-type", Value: "application/sql"}}, Body: body, Length: size}, nil
}

func importDatabase(ctx context.Context, c call, s *d1.Session) (_ any, err error) {
	var body struct {
		Action, Filename string
		Bookmark         string `json:"current_bookmark"`
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	switch body.Action {
	case "init":
		file, err := s.BeginUpload(ctx)
		return fields{"success": true, "filename": file, "upload_url": dumpURL(c, file)}, err
	case "ingest":
		if body.Bookmark, err = s.Import(ctx, body.Filename); err != nil {
			return nil, err
		}
	case "poll":
	default:
		return nil, refuse(http.StatusBadRequest, codeInvalidQuery, "the action must be init, ingest or poll, not %.40q", body.Action)
	}
	return await(ctx, c, s, body.Bookmark)
}

func exportDatabase(ctx context.Context, c call, s *d1.Session) (_ any, err error) {
	var body struct {
		Bookmark string `json:"current_bookmark"`
		Options  struct {
			d1.DumpOptions
			Compatibility string
		} `json:"dump_options"`
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if kind := body.Options.Compatibility; kind != "" && kind != "d1" && kind != "sqlite3_cli_only" { // ours suits both
		return nil, refuse(http.StatusBadRequest, codeInvalidQuery, "the compatibility must be d1 or sqlite3_cli_only, not %.40q", kind)
	}
	if body.Bookmark == "" {
		if body.Bookmark, err = s.Export(ctx, body.Options.DumpOptions); err != nil {
			return nil, err
		}
	}
	return await(ctx, c, s, body.Bookmark)
}

// await says how an import or an export stands. Its id passes for a bookmark.
func await(ctx context.Context, c call, s *d1.Session, id string) (any, error) {
	progress, err := s.Await(ctx, id)
	status := fields{"success": true, "status": "active", "at_bookmark": id, "messages": []string{}}
	if err != nil || !progress.Done {
		return status, err
	}
	result := fields{"filename": progress.File, "signed_url": dumpURL(c, progress.File)}
	if progress.Imported != nil {
		result = fields{"final_bookmark": id}
		err = json.Unmarshal(progress.Imported, &result)
	}
	status["status"], status["result"] = "complete", result
	return status, err
}
