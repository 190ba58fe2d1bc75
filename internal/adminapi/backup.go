package adminapi

import (
	"context"
	"io"
	"net/http"
)

// BackupProtocol is what a connection speaks once GET /backup has upgraded it.
const BackupProtocol = "ledge-backup/1"

// Backup returns the connection over which the server sends a copy of its store.
// The caller must close it.
func (c *Client) Backup(ctx context.Context) (io.ReadWriteCloser, error) {
	request, err := c.newRequest(ctx, http.MethodGet, "/backup", nil)
	if err != nil {
		return nil, err
	}
	return c.upgrade(request, BackupProtocol)
}
