package admin

import (
	"context"
	"net/http"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/web"
)

func (a *API) backupRoutes() []route {
	return []route{{http.MethodGet, "/backup", rootOnly, func(_ context.Context, c call) (any, error) {
		if !c.Header.Lists("upgrade", adminapi.BackupProtocol) || c.Length != 0 {
			return nil, refuse(http.StatusBadRequest,
				"this route is for ledge backup, and needs Upgrade: %s and no body; a proxy must pass that header on", adminapi.BackupProtocol)
		}
		return &web.Response{
			Status:  http.StatusSwitchingProtocols,
			Header:  web.Header{{Name: "upgrade", Value: adminapi.BackupProtocol}},
			Upgrade: a.Backup.Serve,
		}, nil
	}}}
}
