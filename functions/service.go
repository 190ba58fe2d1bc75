// Package functions deploys and runs scripts in the style of Cloudflare Workers.
//
// One line of JavaScript can kill a Go process, so no script runs in the
// server. Each lives in a runner: a sandboxed child process of the same binary
// that reaches the world only by asking the server over a socket.
//
//	server:  Service -> catalog (versions), pool -> host -> storage, durable -> pages
//	                                                  | wire
//	runner:            binding -> webapi -> loop <- runner, under guard and sandbox
package functions

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/d1"
	"github.com/ledgestore/ledge/functions/internal/assets"
	"github.com/ledgestore/ledge/functions/internal/catalog"
	"github.com/ledgestore/ledge/functions/internal/cron"
	"github.com/ledgestore/ledge/functions/internal/durable"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/functions/internal/pool"
	"github.com/ledgestore/ledge/functions/internal/runner"
	"github.com/ledgestore/ledge/functions/internal/scratch"
	"github.com/ledgestore/ledge/functions/internal/tail"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/hyperdrive"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/nearcache"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Config is what a Service needs.
type Config struct {
	Meta *kvstore.Store
	Log  *slog.Logger // also receives the scripts' console output

	// Bindings lead through KV and Objects, and fail without them. They run no
	// attached script, so Objects need not have any.
	KV      *kvgate.Gate
	Objects *pipeline.Pipeline

	Cluster *cluster.Node    // nil on a single machine
	Near    *nearcache.Cache // nil unless this is an edge node

	Secrets *secret.Box // seals the scripts' secrets, which are refused without it

	Blobs namespace.Blobs // holds the scripts' static assets

	// ScratchDir is for SQL transactions that outgrow memory. "" means the system's temporary folder.
	ScratchDir string

	Now    func() time.Time // nil for the system's clock
	Manual bool             // run cron triggers and free assets only when Maintain is called

	// AllowNet lists the loopback, private and link-local networks that a
	// script's fetch may reach all the same.
	AllowNet []netip.Prefix

	Meter *usage.Meter // counts requests and CPU time, unless it is nil

	// MaxRunners bounds the processes that hold a script. Zero means 64.
	MaxRunners int

	// RunnerMemory bounds their memory together, in bytes. Zero means 2 GiB.
	RunnerMemory int64
}

// Service keeps the deployed scripts and runs them.
type Service struct {
	catalog *catalog.Catalog
	pool    *pool.Pool
	kv      *kvgate.Gate
	objects *pipeline.Pipeline
	meter   *usage.Meter
	secrets *secret.Box
	tails   tail.Hub
	log     *slog.Logger
	assets  *assets.Store
	reach   *reach

	cluster  *cluster.Node
	near     *nearcache.Cache
	unfollow func()

	pages      *pages.Store
	durable    *durable.Directory
	databases  *d1.Store
	hyperdrive *hyperdrive.Pools

	now        func() time.Time
	scheduler  *cron.Scheduler
	chores     sync.WaitGroup
	stopChores context.CancelFunc
}

var _ invoke.Scripts = (*Service)(nil)

// RunnerMain must be the first call of main, and of TestMain, in a program that
// opens a Service. In a runner it serves and exits; elsewhere it returns at once.
func RunnerMain() { runner.Main() }

// Open starts a Service. A script costs nothing until it is called.
func Open(ctx context.Context, cfg Config) (*Service, error) {
	log := cmp.Or(cfg.Log, slog.Default())
	runners, err := pool.New(cmp.Or(cfg.MaxRunners, limits.Runners), cmp.Or(cfg.RunnerMemory, limits.RunnersMemoryBytes), log)
	if err != nil {
		return nil, err
	}
	s := &Service{
		pool: runners, kv: cfg.KV, objects: cfg.Objects, meter: cfg.Meter, secrets: cfg.Secrets,
		reach: newReach(cfg.AllowNet), log: log, now: cfg.Now, cluster: cfg.Cluster, near: cfg.Near,
	}
	if s.now == nil {
		s.now = time.Now
	}
	s.assets = assets.New(cfg.Meta, cfg.Blobs, s.now)
	s.catalog = catalog.New(cfg.Meta, s.assets)
	s.hyperdrive = hyperdrive.New(cfg.Meta, cfg.Secrets)
	s.pages = pages.Open(ctx, pages.Config{Meta: cfg.Meta, Node: cfg.Cluster.Self().ID, Log: log, Manual: cfg.Manual})
	s.openDatabases(cfg)
	s.durable = durable.Open(ctx, durable.Config{
		Pages: s.pages, Pool: runners, Scratch: scratch.New(cfg.ScratchDir, limits.AllScratchBytes), Log: log, Class: s.class,
		Cluster: cfg.Cluster, Now: s.now,
	})
	s.unfollow = s.followDeploys(ctx, cfg.Meta)
	s.tails.Join(cfg.Cluster)
	s.startChores(ctx, cfg.Meta, cfg.Manual)
	return s, nil
}

// Close lets background work finish for a moment, then stops every runner.
func (s *Service) Close() error {
	s.stopChores()
	s.chores.Wait()
	s.unfollow()
	s.databases.Close()
	s.pool.Drain()
	s.durable.Close()
	s.pool.Close()
	s.pages.Close()
	s.hyperdrive.Close()
	s.scheduler.Wait()
	s.reach.client.Close()
	s.assets.Close()
	s.tails.End()
	s.catalog.Close()
	return nil
}
