package scenario

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	readsOfEach  = 100
	meteredReads = 4_000_000 // on each processor
	clockTick    = 10 * time.Millisecond
)

// metering compares the processor time that the server spends on a GET with the
// time that the meter spends on one. The meter is timed alone, since a share
// this small would be lost in the noise between two servers.
func (r *run) metering(ctx context.Context) error {
	if err := errors.Join(r.stock.Put(ctx, r.numbers), r.stock.Verify(ctx, r.numbers)); err != nil {
		return fmt.Errorf("load: %w", err)
	}
	reads := slices.Repeat(r.numbers, readsOfEach)
	get, err := microsecondsEach(r.server.Pid(), len(reads), func() error { return r.stock.Verify(ctx, reads) })
	if err != nil {
		return err
	}
	meter, err := microsecondsEach(os.Getpid(), meteredReads*runtime.GOMAXPROCS(0), r.meterReads)
	if err != nil {
		return err
	}
	r.note("a GET", get, "µs of processor")
	r.note("metering it", meter, "µs of processor")
	r.note("metering it", 100*meter/get, "% of the GET")
	return nil
}

// meterReads counts as a GET does, from every processor at once, into a real store.
func (r *run) meterReads() (err error) {
	dir, log := r.server.Data()+"-meter", slog.New(slog.DiscardHandler)
	drives, err := drive.Open(drive.Config{FS: vfs.OS{}, DataDir: dir, Parity: drive.DefaultParity, Log: log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, drives.Close()) }()
	meta, err := kvstore.Open(kvstore.Config{Drives: drives, IndexDir: filepath.Join(dir, "index"), Log: log})
	if err != nil {
		return err
	}
	meter := usage.New(usage.Config{Meta: meta})
	bucket := &blobstore.Bucket{ID: 1, Name: "a-bucket-of-small-objects", Owner: access.RootUser}
	caller := access.Caller{User: access.RootUser, AccessKey: r.server.Credentials.AccessKeyID}
	var readers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		readers.Go(func() {
			for range meteredReads {
				meter.Record(bucket.Account(), usage.Key(caller), usage.Operation(usage.ClassB))
				meter.Record(bucket.Account(), usage.Key(caller), usage.Counts{EgressBytes: int64(r.objectBytes)})
			}
		})
	}
	readers.Wait()
	return errors.Join(meter.Close(), meta.Close())
}

// microsecondsEach divides the processor time that a process uses during work.
func microsecondsEach(pid, among int, work func() error) (float64, error) {
	before, err := processorTime(pid)
	if err == nil {
		err = work()
	}
	if err != nil {
		return 0, err
	}
	after, err := processorTime(pid)
	return float64(max(after-before, clockTick).Microseconds()) / float64(among), err
}

func processorTime(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, fmt.Errorf("read processor time, which needs Linux: %w", err)
	}
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var user, system time.Duration
	_, err = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	return (user + system) * clockTick, err
}
