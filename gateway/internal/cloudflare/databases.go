package cloudflare

import (
	"context"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/functions/d1"
	"github.com/ledgestore/ledge/internal/adminapi"
)

const (
	databasesPath = inAccount + "/d1/database"
	databasePath  = databasesPath + "/*"

	codeInvalidQuery = 7400
	codeSQL          = 7500
)

func (a *API) databaseRoutes() []route {
	return []route{
		{http.MethodGet, databasesPath, a.listDatabases},
		{http.MethodPost, databasesPath, a.createDatabase},
		{http.MethodGet, databasePath, a.ofDatabase(getDatabase)},
		{http.MethodDelete, databasePath, a.ofDatabase(a.deleteDatabase)},
		{http.MethodPost, databasePath + "/query", a.ofDatabase(queryDatabase(false))},
		{http.MethodPost, databasePath + "/raw", a.ofDatabase(queryDatabase(true))},
		{http.MethodPost, databasePath + "/import", a.ofDatabase(importDatabase)},
		{http.MethodPost, databasePath + "/export", a.ofDatabase(exportDatabase)},
	}
}

func databaseMeanings() []meaning {
	return []meaning{
		{d1.ErrNoDatabase, 7404, http.StatusNotFound},
		{d1.ErrExists, 7502, http.StatusBadRequest},
		{d1.ErrName, codeInvalidQuery, http.StatusBadRequest},
		{d1.ErrTooMany, 7406, http.StatusBadRequest},
		{d1.ErrSQL, codeSQL, http.StatusBadRequest},
		{d1.ErrNoFile, codeInvalidQuery, http.StatusNotFound},
		{d1.ErrNoTransfer, codeInvalidQuery, http.StatusNotFound},
		{d1.ErrBusy, 7429, http.StatusTooManyRequests},
		{d1.ErrInterrupted, codeSQL, http.StatusInternalServerError},
	}
}

type databaseHandler func(context.Context, call, *d1.Session) (any, error)

// ofDatabase runs a handler on the database that is the route's first name.
func (a *API) ofDatabase(handle databaseHandler) func(context.Context, call) (any, error) {
	return func(ctx context.Context, c call) (any, error) {
		session, err := a.Scripts.Databases().Open(ctx, c.caller, c.names[0])
		if err != nil {
			return nil, err
		}
		return handle(ctx, c, session)
	}
}

func describeDatabase(db d1.Database) adminapi.Database {
	return adminapi.Database{ID: db.ID, Name: db.Name, Owner: db.Owner, Created: db.Created, Version: "production"}
}

func (a *API) listDatabases(ctx context.Context, c call) (any, error) {
	all, err := a.Scripts.Databases().List(ctx, c.caller)
	if err != nil {
		return nil, err
	}
	var list []adminapi.Database
	for _, db := range all {
		if strings.Contains(db.Name, c.query.Get("name")) {
			list = append(list, describeDatabase(db))
		}
	}
	return numbered(c, list)
}

func (a *API) createDatabase(ctx context.Context, c call) (any, error) {
	var body struct{ Name, Jurisdiction string }
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if body.Jurisdiction != "" {
		return nil, refuse(http.StatusBadRequest, codeInvalidQuery, "a jurisdiction is not supported: a database is wherever the server is")
	}
	db, err := a.Scripts.Databases().Create(ctx, c.caller, body.Name)
	if err != nil {
		return nil, err
	}
	a.Log.Info("database created", "id", db.ID, "name", db.Name, "owner", db.Owner)
	return describeDatabase(db), nil
}

// getDatabase wakes the database only if the fields asked for need that.
func getDatabase(ctx context.Context, c call, s *d1.Session) (_ any, err error) {
	described := describeDatabase(s.Database)
	if wanted := c.query.Get("fields"); wanted == "" || strings.Contains(wanted, "file_size") || strings.Contains(wanted, "num_tables") {
		described.DatabaseSize = new(adminapi.DatabaseSize)
		described.Bytes, described.Tables, err = s.Size(ctx)
	}
	return described, err
}

func (a *API) deleteDatabase(ctx context.Context, c call, s *d1.Session) (any, error) {
	if err := s.Delete(ctx); err != nil {
		return nil, err
	}
	a.Log.Info("database deleted", "id", s.ID, "name", s.Name, "by", c.caller.User)
	return describeDatabase(s.Database), nil
}

func queryDatabase(raw bool) databaseHandler {
	return func(ctx context.Context, c call, s *d1.Session) (any, error) {
		var body struct {
			d1.Statement
			Batch []d1.Statement
		}
		if err := c.decodeUpTo(d1.MaxQueryBytes, &body); err != nil {
			return nil, err
		}
		if (body.SQL == "") == (body.Batch == nil) {
			return nil, refuse(http.StatusBadRequest, codeInvalidQuery, "a query has either sql or a batch")
		}
		if body.Batch == nil {
			body.Batch = []d1.Statement{body.Statement}
		}
		return s.Query(ctx, body.Batch, raw)
	}
}
