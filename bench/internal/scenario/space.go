package scenario

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"
	"time"

	"github.com/ledgestore/ledge/internal/pause"
)

const (
	expansion = 6.0 / 4 // of the default 4+2 code

	// A store has settled once its size stays the same through several rounds of upkeep.
	quietTime = 4 * time.Second

	statBlockBytes = 512
)

// space writes the objects and deletes nine in ten, and weighs the data folder after each.
func (r *run) space(ctx context.Context) error {
	kept, deleted := r.tenth()
	if err := r.settle(ctx, "empty"); err != nil {
		return err
	}
	if err := r.stock.Put(ctx, r.numbers); err != nil {
		return err
	}
	written, err := weigh(r.server.Data())
	if err != nil {
		return err
	}
	r.noteFootprint("written", written)
	if err := r.settle(ctx, "written, settled"); err != nil {
		return err
	}
	if err := r.stock.Delete(ctx, deleted); err != nil {
		return err
	}
	if err := r.settle(ctx, "90% deleted, settled"); err != nil {
		return err
	}
	r.note("what is left, erasure-coded", float64(len(kept)*r.objectBytes)*expansion/mib, "MiB")
	return r.stock.Verify(ctx, kept)
}

// settle notes the data folder's footprint once it has stopped changing.
func (r *run) settle(ctx context.Context, stage string) error {
	var last footprint
	for changed := time.Now(); time.Since(changed) < quietTime; {
		if !pause.For(ctx, quietTime/16) {
			return ctx.Err()
		}
		now, err := weigh(r.server.Data())
		if err != nil {
			return err
		}
		if now != last {
			last, changed = now, time.Now()
		}
	}
	r.noteFootprint(stage, last)
	return nil
}

func (r *run) noteFootprint(stage string, f footprint) {
	r.note(stage, float64(f.bytes)/mib, "MiB")
	r.note(stage, float64(f.inodes), "inodes")
}

// footprint is what a tree takes from its file system, as du counts it.
type footprint struct{ bytes, inodes int64 }

func weigh(dir string) (f footprint, err error) {
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		var stat syscall.Stat_t
		if err == nil {
			err = syscall.Lstat(path, &stat)
		}
		if err == nil {
			f.bytes += stat.Blocks * statBlockBytes
			f.inodes++
		}
		if errors.Is(err, fs.ErrNotExist) { // the server has just removed it
			return nil
		}
		return err
	})
	return f, err
}
