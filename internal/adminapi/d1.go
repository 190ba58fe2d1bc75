package adminapi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

const (
	databasesPath    = "/d1/database"
	databasesPerPage = 1000
)

// Database is a D1 database. Methods that take a name accept its id too.
type Database struct {
	ID      string    `json:"uuid"`
	Name    string    `json:"name"`
	Owner   string    `json:"owner"`
	Created time.Time `json:"created_at"`
	Version string    `json:"version"`

	*DatabaseSize // nil in a list
}

// DatabaseSize is how much a Database holds.
type DatabaseSize struct {
	Tables int   `json:"num_tables"`
	Bytes  int64 `json:"file_size"`
}

// QueryResult is what one statement gave.
type QueryResult struct {
	Results struct {
		Columns []string            `json:"columns"`
		Rows    [][]json.RawMessage `json:"rows"`
	} `json:"results"`
	Meta QueryMeta `json:"meta"`
}

// QueryMeta is what one statement or several did.
type QueryMeta struct {
	Millis      float64 `json:"duration"`
	Changes     int     `json:"changes"`
	LastRowID   int64   `json:"last_row_id"`
	RowsRead    int64   `json:"rows_read"`
	RowsWritten int64   `json:"rows_written"`
	SizeAfter   int64   `json:"size_after"`
}

func databasePath(name string) string { return databasesPath + "/" + url.PathEscape(name) }

// Databases returns those that the key can use, by name.
func (c *Client) Databases(ctx context.Context) ([]Database, error) {
	all := []Database{}
	for page := 1; ; page++ {
		path := fmt.Sprintf("%s?per_page=%d&page=%d", databasesPath, databasesPerPage, page)
		e, err := unwrap[[]Database](c.send(ctx, http.MethodGet, path, nil, nil))
		if all = append(all, e.Result...); err != nil || len(e.Result) < databasesPerPage {
			return all, err
		}
	}
}

// CreateDatabase creates a database with a random id.
func (c *Client) CreateDatabase(ctx context.Context, name string) (Database, error) {
	return ask[Database](ctx, c, http.MethodPost, databasesPath, map[string]string{"name": name})
}

// Database describes one, with its size.
func (c *Client) Database(ctx context.Context, name string) (Database, error) {
	return ask[Database](ctx, c, http.MethodGet, databasePath(name), nil)
}

// DeleteDatabase deletes a database with all that it holds, and returns what it was.
func (c *Client) DeleteDatabase(ctx context.Context, name string) (Database, error) {
	return ask[Database](ctx, c, http.MethodDelete, databasePath(name), nil)
}

// Query runs statements as one transaction. The parameters are the last one's.
func (c *Client) Query(ctx context.Context, name, sql string, params ...string) ([]QueryResult, error) {
	return ask[[]QueryResult](ctx, c, http.MethodPost, databasePath(name)+"/raw", map[string]any{"sql": sql, "params": params})
}
