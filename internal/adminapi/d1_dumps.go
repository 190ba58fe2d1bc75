package adminapi

import (
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// DumpPath, after CloudflarePrefix, takes and gives the files of D1's imports and exports.
const DumpPath = "/accounts/-" + dumpPath

const dumpPath = "/d1/files"

// DumpOptions choose what an export holds.
type DumpOptions struct {
	Tables   []string `json:"tables,omitempty"` // all, if empty
	NoSchema bool     `json:"no_schema"`
	NoData   bool     `json:"no_data"`
}

// Imported is what an import did.
type Imported struct {
	Statements int       `json:"num_queries"`
	Meta       QueryMeta `json:"meta"`
}

func dumpFile(name string) string { return dumpPath + "?file=" + url.QueryEscape(name) }

// Import runs a file of SQL as one transaction.
func (c *Client) Import(ctx context.Context, name string, sql io.Reader) (Imported, error) {
	path := databasePath(name) + "/import"
	file, err := ask[struct{ Filename string }](ctx, c, http.MethodPost, path, map[string]string{"action": "init"})
	if err != nil {
		return Imported{}, err
	}
	sum := md5.New()
	stored, err := unwrap[struct{ ETag string }](c.send(ctx, http.MethodPut, dumpFile(file.Filename), nil, io.TeeReader(sql, sum)))
	if err != nil {
		return Imported{}, err
	}
	if stored.Result.ETag != fmt.Sprintf("%x", sum.Sum(nil)) {
		return Imported{}, errors.New("the file was damaged on its way to the server")
	}
	return transfer[Imported](ctx, c, path, map[string]any{"action": "ingest", "filename": file.Filename})
}

// Export passes save a database as SQL, and then frees the server's copy.
func (c *Client) Export(ctx context.Context, name string, options DumpOptions, save func(io.Reader) error) error {
	file, err := transfer[struct{ Filename string }](ctx, c, databasePath(name)+"/export", map[string]any{"dump_options": options})
	if err != nil {
		return err
	}
	// If this fails, the copy still expires.
	defer func() { _, _ = unwrap[any](c.send(ctx, http.MethodDelete, dumpFile(file.Filename), nil, nil)) }()
	sql, err := c.send(ctx, http.MethodGet, dumpFile(file.Filename), nil, nil)
	if err != nil {
		return err
	}
	defer sql.Close()
	return save(sql)
}

// transfer begins an import or an export, and asks after it until it ends.
func transfer[T any](ctx context.Context, c *Client, path string, request map[string]any) (T, error) {
	for {
		progress, err := ask[struct {
			Status   string
			Bookmark string `json:"at_bookmark"`
			Result   T
		}](ctx, c, http.MethodPost, path, request)
		if err != nil || progress.Status != "active" {
			return progress.Result, err
		}
		request = map[string]any{"action": "poll", "current_bookmark": progress.Bookmark}
	}
}
