package remotefs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

// rig is a client whose server has one folder.
type rig struct {
	*FS
	disk    *simfs.FS
	server  *Server
	trips   atomic.Int32
	streams atomic.Int32 // that are being served
}

func newRig(t testing.TB) *rig {
	r := &rig{disk: simfs.New()}
	must(t, vfs.MkdirAll(r.disk, "/d"))
	r.server = &Server{FS: r.disk, Resolve: func(name string) (string, error) { return "/d/" + name, nil }}
	r.FS = &FS{
		Call: func(request, room []byte) ([]byte, error) {
			r.trips.Add(1)
			reply, release := r.server.Answer(request)
			defer release()
			return append(room[:0], reply...), nil
		},
		Dial: func() (io.ReadWriteCloser, error) {
			near, far := net.Pipe()
			r.streams.Add(1)
			go func() {
				defer r.streams.Add(-1)
				defer far.Close()
				r.server.Serve(countedReplies{far, &r.trips})
			}()
			return near, nil
		},
	}
	return r
}

type countedReplies struct {
	net.Conn
	count *atomic.Int32
}

func (c countedReplies) Write(p []byte) (int, error) {
	c.count.Add(1)
	return c.Conn.Write(p)
}

func (r *rig) create(t *testing.T, name string) vfs.File {
	t.Helper()
	f, err := r.Create(name, vfs.Cached)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSyncedBytesOutliveAPowerCut(t *testing.T) {
	for _, size := range []int{0, 1, maxLaneReadBytes, maxLaneReadBytes + 1, joinBytes + 1, maxChunkBytes, 2*maxChunkBytes + 5} {
		r, want := newRig(t), make([]byte, size)
		rand.NewChaCha8([32]byte{}).Read(want)
		must(t, vfs.WriteSynced(r.create(t, "a.tmp"), want, 0))
		must(t, r.Rename("a.tmp", "a"))
		must(t, r.SyncDir(""))
		r.disk.CutPower(1)
		if got, err := vfs.ReadFile(r, "a", int64(size)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("wrote %d bytes, and read %d others: %v", size, len(got), err)
		}
		if names, err := r.List(""); err != nil || !slices.Equal(names, []string{"a"}) {
			t.Errorf("listed %q, %v", names, err)
		}
	}
}

func TestSmallWritesAndReadsTakeOneRoundTrip(t *testing.T) {
	r, block := newRig(t), make([]byte, 4096)
	w := r.create(t, "a")
	r.trips.Store(0)
	must(t, vfs.WriteSynced(w, block, 0))
	f, err := r.Open("a", vfs.Cached)
	must(t, err)
	_, err = f.ReadAt(block, 0)
	must(t, err)
	if trips := r.trips.Load(); trips != 2 {
		t.Errorf("a synced write and a read took %d round trips", trips)
	}
}

func TestSmallReadsShareAFewStreams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		f := r.create(t, "a")
		must(t, vfs.WriteSynced(f, []byte("abc"), 0))
		must(t, f.Close())
		resolve := r.server.Resolve
		r.server.Resolve = func(name string) (string, error) {
			time.Sleep(time.Millisecond) // so that the reads overlap
			return resolve(name)
		}
		readAtOnce := func(reads int, wantStreams int32) {
			t.Helper()
			var all sync.WaitGroup
			for i := range reads {
				all.Go(func() {
					var got [1]byte
					if _, err := f.ReadAt(got[:], int64(i%3)); err != nil || got[0] != "abc"[i%3] {
						t.Errorf("read %d gave %q, %v", i, got, err)
					}
				})
			}
			all.Wait()
			if synctest.Wait(); r.streams.Load() != wantStreams {
				t.Errorf("after %d reads, %d streams are open and not %d", reads, r.streams.Load(), wantStreams)
			}
		}
		readAtOnce(2*maxLanes, maxLanes)
		readAtOnce(3, maxLanes)
		for _, l := range r.lanes.idle { // as when the server restarts
			l.close()
		}
		readAtOnce(1, 1)
		time.Sleep(laneIdleTime)
		readAtOnce(0, 0)
	})
}

func TestErrorsKeepTheirKind(t *testing.T) {
	r := newRig(t)
	f := r.create(t, "a")
	must(t, vfs.WriteSynced(f, []byte("abc"), 0))
	if n, err := f.ReadAt(make([]byte, 5), 1); n != 2 || !errors.Is(err, io.EOF) {
		t.Errorf("a read past the end gave %d, %v", n, err)
	}
	if _, err := r.Create("a", vfs.Cached); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second Create gave %v", err)
	}
	if _, err := r.Open("b", vfs.Direct); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	r.disk.SetCapacity("/d", 8192)
	if _, err := f.WriteAt(make([]byte, 1<<20), 3); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("a full disk gave %v", err)
	}
	if err := f.Sync(); err == nil {
		t.Error("a sync vouched for a file whose write had failed")
	}
}

func TestABrokenConnectionIsNotTheEndOfAFile(t *testing.T) {
	r := newRig(t)
	f := r.create(t, "a")
	must(t, f.Close())
	r.Call = func(_, _ []byte) ([]byte, error) { return nil, io.EOF }
	_, readErr := f.ReadAt(make([]byte, maxLaneReadBytes+1), 0)
	r.Dial = func() (io.ReadWriteCloser, error) {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			_, _ = receive(far)
		}()
		return near, nil
	}
	_, smallErr := f.ReadAt(make([]byte, 1), 0)
	for _, err := range []error{readErr, smallErr, f.Sync(), r.Remove("a")} {
		if !errors.Is(err, vfs.ErrUnreachable) || errors.Is(err, io.EOF) {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add([]byte{0xff})
	for op := range opSpace + 2 {
		f.Add(request{op: op, name: "a", to: "b", length: 10}.encode())
	}
	f.Add(request{op: opRead, name: "a", length: maxChunkBytes + 1}.encode())
	f.Fuzz(func(t *testing.T, message []byte) {
		if r := decodeReply(newRig(t).Call(message, nil)); errors.Is(r.err, vfs.ErrUnreachable) {
			t.Errorf("the reply is malformed: %v", r.err)
		}
	})
}
