package admin

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/ledgestore/ledge/gateway/internal/audit"
	"github.com/ledgestore/ledge/internal/adminapi"
)

const defaultAuditPage = 100

func (a *API) auditRoutes() []route {
	return []route{{http.MethodGet, "/audit", rootOnly, a.listAudit}}
}

func (a *API) listAudit(ctx context.Context, c call) (_ any, err error) {
	q := adminapi.AuditQuery{User: c.query.Get("user"), Match: c.query.Get("match"), Cursor: c.query.Get("cursor"), Limit: defaultAuditPage}
	if text := c.query.Get("limit"); text != "" {
		if q.Limit, err = strconv.Atoi(text); err != nil || q.Limit < 1 || q.Limit > adminapi.MaxAuditPage {
			return nil, refuse(http.StatusBadRequest, "limit must be from 1 to %d, not %.40q", adminapi.MaxAuditPage, text)
		}
	}
	if text := c.query.Get("since"); text != "" {
		if q.Since, err = time.Parse(time.RFC3339, text); err != nil {
			return nil, refuse(http.StatusBadRequest, "since must be a time such as 2026-12-01T00:00:00Z, not %.40q", text)
		}
	}
	page, err := a.Audit.List(ctx, q)
	if errors.Is(err, audit.ErrCursor) {
		return nil, refuse(http.StatusBadRequest, "%v", err)
	}
	return page, err
}
