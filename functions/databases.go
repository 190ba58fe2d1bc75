package functions

import (
	"context"
	"errors"
	"strconv"

	"github.com/ledgestore/ledge/functions/d1"
	"github.com/ledgestore/ledge/functions/internal/d1engine"
	"github.com/ledgestore/ledge/functions/internal/durable"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Databases returns the server's D1 databases.
func (s *Service) Databases() *d1.Store { return s.databases }

func (s *Service) openDatabases(cfg Config) {
	s.databases = d1.New(d1.Config{Meta: cfg.Meta, Blobs: cfg.Blobs, Cluster: cfg.Cluster, Now: s.now, Log: s.log, Fetch: s.fetchObject})
}

// databaseClass is class for the namespace of a database. Each has a version to
// itself, and so shares no runner.
func (s *Service) databaseClass(ctx context.Context, namespace uint64) (durable.Class, error) {
	db, err := s.databases.ByNamespace(ctx, namespace)
	if errors.Is(err, d1.ErrNoDatabase) {
		err = durable.ErrNoClass
	}
	if err != nil {
		return durable.Class{}, err
	}
	label := "d1:" + db.Name // no script can have this name
	return durable.Class{
		Name: d1engine.Class, Script: label, Version: "d1:" + strconv.FormatUint(namespace, 36), World: s.bareWorld(label),
		Load: func(context.Context) (host.Program, error) {
			code, err := d1engine.Build()
			return host.Program{Script: label, Code: code.Code, CPU: limits.QueryCPU, Classes: []wire.Member{{Name: d1engine.Class}}, BuiltIn: true}, err
		},
	}, nil
}
