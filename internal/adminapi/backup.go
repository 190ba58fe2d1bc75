package adminapi

import (
	"context"
	"encoding/json"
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
	request.Header.Set("Connection", "Upgrade")
	request.Header.Set("Upgrade", BackupProtocol)
	response, err := c.do(request)
	if err != nil {
		return nil, err
	}
	if conn, ok := response.Body.(io.ReadWriteCloser); ok && response.StatusCode == http.StatusSwitchingProtocols {
		return conn, nil
	}
	defer response.Body.Close()
	refusal := &Error{Status: response.StatusCode}
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(refusal) != nil || refusal.Message == "" {
		refusal = c.stranger(response)
	}
	return nil, refusal
}
