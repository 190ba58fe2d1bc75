package gateway

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/domains"
	"github.com/ledgestore/ledge/gateway/internal/events"
	"github.com/ledgestore/ledge/gateway/internal/job"
	"github.com/ledgestore/ledge/gateway/internal/routes"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/expiry"
	"github.com/ledgestore/ledge/internal/importer"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// stack is everything beneath the protocols, in the order that it opens.
type stack struct {
	surroundings
	observers

	drives     *drive.Set
	secrets    *secret.Box
	meta       *kvstore.Store
	blobs      *blobstore.Store
	namespaces *namespace.Store
	jobs       *job.Runner
	keys       *access.Keys
	root       access.Key
	meter      *usage.Meter
	kv         *kvgate.Gate
	importer   *importer.Importer
	scripts    *functions.Service
	visited    invoke.Scripts // the same, told who each visitor is
	events     *events.Service
	routes     *routes.Table
	domains    *domains.Table
	pipeline   *pipeline.Pipeline

	closers []func() error
}

func openStack(ctx context.Context, config Config, around surroundings) (*stack, error) {
	s := &stack{surroundings: around}
	for _, open := range []func(context.Context, Config) error{s.openStores, s.openServices} {
		if err := open(ctx, config); err != nil {
			return nil, errors.Join(err, s.close())
		}
	}
	return s, nil
}

func (s *stack) openStores(ctx context.Context, c Config) (err error) {
	s.drives, err = drive.Open(drive.Config{FS: vfs.OS{}, DataDir: c.DataDir, Paths: c.Drives, Parity: *c.Parity, Log: c.Log})
	if err != nil {
		return fmt.Errorf("open the drives: %w", err)
	}
	s.closers = append(s.closers, s.drives.Close)

	if s.secrets, err = secret.Open(s.drives, c.MasterKey); err != nil {
		return fmt.Errorf("open the store key: %w", err)
	}
	if err := s.secrets.Unprotected(); err != nil {
		c.Log.Warn("the master key will protect the store key from the first start that can write", "cause", err)
	}

	s.meta, err = kvstore.Open(kvstore.Config{Drives: s.drives, IndexDir: filepath.Join(c.DataDir, "index"), Log: c.Log})
	if err != nil {
		return fmt.Errorf("open the metadata: %w", err)
	}
	s.closers = append(s.closers, s.meta.Close)

	if s.blobs, err = blobstore.Open(ctx, blobstore.Config{Drives: s.drives, Meta: s.meta, Secrets: s.secrets, Log: c.Log}); err != nil {
		return fmt.Errorf("open the objects: %w", err)
	}
	s.closers = append(s.closers, s.blobs.Close)

	s.namespaces = namespace.Open(ctx, namespace.Config{Meta: s.meta, Blobs: s.blobs.Values(), Log: c.Log})
	s.closers = append(s.closers, func() error {
		s.namespaces.Close()
		return nil
	})
	return nil
}

func (s *stack) openServices(ctx context.Context, c Config) (err error) {
	s.jobs = job.New(job.Config{Blobs: s.blobs, Drives: s.drives, DataDir: c.DataDir, Log: c.Log})
	s.closers = append(s.closers, s.jobs.Close)

	s.keys = access.NewKeys(s.meta, s.secrets)
	s.closers = append(s.closers, func() error {
		s.keys.Close()
		return nil
	})
	if err := s.ensureRoot(ctx, c); err != nil {
		return err
	}

	s.meter = usage.New(usage.Config{Meta: s.meta, Blobs: s.blobs, Namespaces: s.namespaces, PriceFile: filepath.Join(c.DataDir, "prices.json"), Log: c.Log})
	s.closers = append(s.closers, s.meter.Close)

	s.kv = kvgate.New(s.namespaces, s.meter)

	s.importer = importer.New(s.blobs, s.secrets, c.Log)
	s.closers = append(s.closers, s.importer.Close)

	unscripted := pipeline.New(pipeline.Config{Blobs: s.blobs, Keys: s.keys, Meter: s.meter, Importer: s.importer, Log: c.Log})
	s.scripts, err = functions.Open(ctx, functions.Config{
		Meta: s.meta, Blobs: s.blobs.Values(), Secrets: s.secrets, KV: s.kv, Objects: unscripted, Meter: s.meter,
		RunnerMemory: c.ScriptMemory, ScratchDir: filepath.Join(c.DataDir, "scratch"), AllowNet: s.allowNet, Log: c.Log,
	})
	if err != nil {
		return fmt.Errorf("start the script runtime: %w", err)
	}
	s.closers = append(s.closers, s.scripts.Close)
	s.visited = s.visitors.Before(s.scripts)

	if s.events, err = s.startEvents(ctx, c); err != nil {
		return err
	}
	if err := s.openObservers(c); err != nil {
		return err
	}

	if s.domains, err = domains.Open(ctx, s.meta, s.blobs); err != nil {
		return fmt.Errorf("read the custom domains: %w", err)
	}
	s.closers = append(s.closers, s.domains.Close)

	s.routes = routes.Open(s.meta, s.domains, s.public)
	s.closers = append(s.closers, s.routes.Close)

	stopExpiry := expiry.New(s.blobs, s.meta, c.Log).Start()
	s.closers = append(s.closers, func() error {
		stopExpiry()
		return nil
	})

	s.pipeline = pipeline.New(pipeline.Config{
		Blobs: s.blobs, Scripts: s.visited, Keys: s.keys, Meter: s.meter, Importer: s.importer,
		SpoolDir: filepath.Join(c.DataDir, "spool"), Log: c.Log,
	})
	return nil
}

// close closes each part before those that it uses.
func (s *stack) close() (err error) {
	for _, closePart := range slices.Backward(s.closers) {
		err = errors.Join(err, closePart())
	}
	s.closers = nil
	return err
}
