// Package clusterdrives makes the drives of a cluster's nodes one store. It
// keeps in the metadata what a single machine keeps in its drives' labels, and
// connects each node's drive.Set to the others.
package clusterdrives

import (
	"context"
	"io"
	"net"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/remotefs"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	registerKey = keyspace.Drives + "d"

	filesService = "drives/files"
	newsService  = "drives/news"

	// patience bounds a wait for the database, or for nodes to hear some news.
	patience = 5 * time.Second
)

// Config says which node of which store to open the drives for.
type Config struct {
	Drives drive.Config
	Store  Store
	Meta   *kvstore.Store
	Node   *cluster.Node
}

// Open returns the cluster's drives, and serves this node's until they are
// closed. The nodes that can be reached know of them by the time that it returns.
func Open(cfg Config) (*drive.Set, error) {
	if cfg.Store.Parity == 0 {
		cfg.Drives.Log.Warn("the store has no parity, so its data is lost with any one drive or node")
	}
	return drive.Join(cfg.Drives, cfg.Store.Identity, cfg.Node.Self().ID, &peers{meta: cfg.Meta, node: cfg.Node, fs: cfg.Drives.FS})
}

// peers implements drive.Cluster. Its calls belong to no request: a change of
// the drives is seen through, and it is the Set that leaves a call that hangs.
type peers struct {
	meta *kvstore.Store
	node *cluster.Node
	fs   vfs.FS

	files sync.Map // a *remotefs.FS by node, whose drives share its streams
}

func (p *peers) Read() (drive.Register, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	r, revision, err := load[drive.Register](ctx, p.meta, registerKey)
	r.Version = uint64(revision)
	return r, err
}

func (p *peers) Amend(change func(*drive.Register) error) (drive.Register, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := update(ctx, p.meta, registerKey, change); err != nil {
		return drive.Register{}, err
	}
	return p.Read()
}

func (p *peers) Files(node string) vfs.FS {
	ctx := context.Background()
	files, _ := p.files.LoadOrStore(node, &remotefs.FS{
		Call: func(request, room []byte) ([]byte, error) {
			return p.node.CallInto(ctx, node, filesService, request, room)
		},
		Dial: func() (io.ReadWriteCloser, error) { return p.node.Dial(ctx, node, filesService) },
	})
	return files.(*remotefs.FS)
}

func (p *peers) Serve(s *drive.Set) (stop func()) {
	files := &remotefs.Server{FS: p.fs, Resolve: s.Resolve}
	stopCalls := p.node.Lend(filesService, func(ctx context.Context, request []byte) ([]byte, func(), error) {
		var reply []byte
		replied := make(chan func(), 1)
		go func() {
			var release func()
			reply, release = files.Answer(request)
			replied <- release
		}()
		select { // a disk that hangs must not keep the node from stopping
		case release := <-replied:
			return reply, release, nil
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	})
	stopStreams := p.node.Handle(filesService, func(ctx context.Context, conn net.Conn) {
		served, done := context.WithCancel(ctx)
		go func() {
			defer done()
			files.Serve(conn)
		}()
		<-served.Done() // likewise
	})
	stopNews := p.node.Answer(newsService, func(_ context.Context, from []byte) ([]byte, error) { return nil, s.Heard(string(from)) })
	return func() {
		stopNews()
		stopStreams()
		stopCalls()
	}
}

func (p *peers) Announce() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, _ = p.node.Ask(ctx, newsService, []byte(p.node.Self().ID)) // a node that misses it learns at its next probe
}

func (p *peers) Draining() bool { return p.node.Self().Draining }
