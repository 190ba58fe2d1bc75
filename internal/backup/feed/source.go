package feed

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/kvstore"
)

// Source is a running store.
type Source struct {
	Drives  *drive.Set
	Secrets *secret.Box
	Meta    *kvstore.Store
	Blobs   *blobstore.Store
	Log     *slog.Logger
}

// Serve sends the store as it is when the client asks, and tells the client of any failure.
func (s Source) Serve(ctx context.Context, conn net.Conn) {
	out := &sender{conn: conn}
	if _, err := out.receive(); err != nil {
		return // the client gave up before it asked for anything
	}
	if err := s.serve(ctx, out); err != nil {
		s.Log.Warn("a backup stopped short", "cause", err)
		if !out.broken {
			_ = out.frame(failure, fmt.Appendf(nil, "the server could not go on: %v", err)) // it is logged
		}
	}
}

func (s Source) serve(ctx context.Context, out *sender) (err error) {
	header := Header{Store: s.Drives.Store(), Taken: time.Now().UTC(), Keys: s.Secrets.Export()}
	header.ID = header.Taken.Format("20060102T150405.000Z-") + strings.ToLower(rand.Text()[:8])
	if header.Lineage, _, err = lineage(ctx, s.Meta); err != nil {
		return err
	}
	if out.frozen, err = s.Blobs.Freeze(ctx); err != nil {
		return err
	}
	defer out.frozen.Close()
	// A store that takes no writes is the one most in need of a backup.
	if err := Descend(ctx, s.Meta, header.ID); err != nil {
		s.Log.Warn("later backups will not build on this one", "backup", header.ID, "cause", err)
	}
	if out.batch, err = json.Marshal(header); err != nil {
		return err
	}
	if err := out.flush(); err != nil {
		return err
	}
	if err := out.records(ctx); err != nil {
		return err
	}
	if err := out.blobs(ctx); err != nil {
		return err
	}
	s.Log.Info("a backup was sent", "backup", header.ID)
	return nil
}
