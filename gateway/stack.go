package gateway

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/domains"
	"github.com/ledgestore/ledge/gateway/internal/events"
	"github.com/ledgestore/ledge/gateway/internal/job"
	"github.com/ledgestore/ledge/gateway/internal/routes"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/expiry"
	"github.com/ledgestore/ledge/internal/importer"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/nearcache"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// stack is everything beneath the protocols, in the order that it opens.
type stack struct {
	surroundings
	observers

	node *cluster.Node    // nil on a single machine
	near *nearcache.Cache // nil except on an edge node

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
	if s.accessLog != nil {
		s.closers = append(s.closers, s.accessLog.Close)
	}
	openBase := s.openAlone
	if config.Metadata != "" {
		openBase = s.openShared
	}
	for _, open := range []func(context.Context, Config) error{openBase, s.openStores, s.openServices} {
		if err := open(ctx, config); err != nil {
			return nil, errors.Join(err, s.close())
		}
	}
	return s, nil
}

func (s *stack) openServices(ctx context.Context, c Config) (err error) {
	s.jobs = job.New(job.Config{Blobs: s.blobs, Drives: s.drives, Meta: s.meta, Cluster: s.node, DataDir: c.DataDir, Log: c.Log})
	s.closers = append(s.closers, s.jobs.Close)

	s.keys = access.NewKeys(s.meta, s.secrets)
	s.onClose(s.keys.Close)
	if err := s.ensureRoot(ctx, c); err != nil {
		return err
	}

	s.meter = usage.New(usage.Config{Meta: s.meta, Cluster: s.node, Blobs: s.blobs, Namespaces: s.namespaces, PriceFile: filepath.Join(c.DataDir, "prices.json"), Log: c.Log})
	s.closers = append(s.closers, s.meter.Close)

	s.kv = kvgate.New(s.namespaces, s.meter)

	s.importer = importer.New(s.blobs, s.secrets, c.Log)
	s.closers = append(s.closers, s.importer.Close)

	unscripted := pipeline.New(pipeline.Config{Blobs: s.blobs, Keys: s.keys, Meter: s.meter, Importer: s.importer, Log: c.Log})
	s.scripts, err = functions.Open(ctx, functions.Config{
		Meta: s.meta, Blobs: s.blobs.Values(), Secrets: s.secrets, KV: s.kv, Objects: unscripted, Meter: s.meter, Cluster: s.node, Near: s.near,
		RunnerMemory: c.ScriptMemory, ScratchDir: filepath.Join(c.DataDir, "scratch"), AllowNet: s.allowNet, Log: c.Log,
	})
	if err != nil {
		return fmt.Errorf("start the script runtime: %w", err)
	}
	s.closers = append(s.closers, s.scripts.Close)
	s.visited = s.visitors.Before(s.scripts)

	s.events = s.startEvents(c)
	s.openObservers(c)

	if s.domains, err = domains.Open(ctx, s.meta, s.blobs); err != nil {
		return fmt.Errorf("read the custom domains: %w", err)
	}
	s.closers = append(s.closers, s.domains.Close)

	s.routes = routes.Open(s.meta, s.domains, s.public)
	s.closers = append(s.closers, s.routes.Close)

	s.onClose(expiry.New(s.blobs, s.meta, c.Log).Start())

	s.pipeline = pipeline.New(pipeline.Config{
		Blobs: s.blobs, Scripts: s.visited, Keys: s.keys, Meter: s.meter, Importer: s.importer,
		SpoolDir: filepath.Join(c.DataDir, "spool"), Log: c.Log,
	})
	return nil
}

// onClose adds a closer that cannot fail.
func (s *stack) onClose(stop func()) {
	s.closers = append(s.closers, func() error {
		stop()
		return nil
	})
}

// background runs work until the stack closes.
func (s *stack) background(work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var working sync.WaitGroup
	working.Go(func() { work(ctx) })
	s.onClose(func() {
		cancel()
		working.Wait()
	})
}

// close closes each part before those that it uses.
func (s *stack) close() (err error) {
	for _, closePart := range slices.Backward(s.closers) {
		err = errors.Join(err, closePart())
	}
	s.closers = nil
	return err
}
