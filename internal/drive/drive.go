// Package drive turns folders into the drives of one store. It knows which
// drives belong, which are healthy and which have room, and it keeps a failing
// or hanging drive from holding up its callers. In a cluster, each node's Set
// also holds the drives of all the others.
package drive

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/internal/vfs"
)

// The folders that every drive has.
const (
	JournalDir  = "journal"
	SegmentsDir = "segments"
)

var (
	// ErrReadOnly means that too few drives are healthy for a safe write.
	ErrReadOnly = errors.New("the store is read-only")

	// ErrNoSpace means that a write was refused for want of disk space.
	ErrNoSpace = errors.New("not enough free space")

	// ErrCorrupt means that stored bytes are damaged or gone. It is never
	// reported as absence.
	ErrCorrupt = errors.New("stored data is damaged")

	errHung = errors.New("not responding")
)

// ID names a drive for good. A replacement gets a new one.
type ID uint32

func (id ID) String() string { return fmt.Sprintf("%08x", uint32(id)) }

// Drive is one folder of the store. Its methods take names relative to it.
type Drive struct {
	ID   ID
	Path string // on its node
	Node string // the id of the node that has it; empty on a single machine

	set       *Set
	peer      vfs.FS                    // its node's files, or nil if it is this machine's
	fault     atomic.Pointer[error]     // why it is offline, or nil
	space     atomic.Pointer[vfs.Space] // as last seen
	verified  atomic.Bool               // the folder is locked, and known to be this drive
	retiring  atomic.Bool               // it is read, but given nothing new
	ballasted atomic.Bool               // its ballast file is in place
	stalled   atomic.Int32              // calls that are slow to return
	hung      atomic.Int32              // calls that were given up on and are still out

	probation probation // guarded by the set's mutex, or for a remote drive by probing
	probing   sync.Mutex

	lockMu sync.Mutex
	lock   io.Closer
}

// Remote reports whether the drive is on another node.
func (d *Drive) Remote() bool { return d.peer != nil }

// String names the drive for an operator of this node.
func (d *Drive) String() string {
	if d.Remote() {
		return d.Path + " on node " + d.Node
	}
	return d.Path
}

// Fault returns why the drive is offline, or nil if it is healthy.
func (d *Drive) Fault() error {
	if fault := d.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

// Online reports whether the drive is healthy.
func (d *Drive) Online() bool { return d.fault.Load() == nil }

// Retiring reports whether the drive is being emptied.
func (d *Drive) Retiring() bool { return d.retiring.Load() }

// Space returns the size and free space of the drive's volume, as last seen.
func (d *Drive) Space() vfs.Space {
	if space := d.space.Load(); space != nil {
		return *space
	}
	return vfs.Space{}
}

// fail takes the drive offline until a probe finds it working again.
func (d *Drive) fail(cause error) {
	if d.fault.Swap(&cause) == nil {
		d.set.changes.Add(1)
		d.set.log.Error("drive is offline", "drive", d.String(), "cause", cause)
	}
}

// hold replaces the lock on the drive's folder; nil lets it go.
func (d *Drive) hold(lock io.Closer) {
	d.lockMu.Lock()
	defer d.lockMu.Unlock()
	if d.lock != nil {
		_ = d.lock.Close() // nothing was written through it
	}
	d.lock = lock
	d.verified.Store(lock != nil)
}

// Each runs fn for 0 to n-1 at once, and returns when all have finished.
func Each(n int, fn func(i int) error) []error {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { errs[i] = fn(i) })
	}
	wg.Wait()
	return errs
}

// All runs fn for every item at once, and joins the errors.
func All[T any](items []T, fn func(T) error) error {
	return errors.Join(Each(len(items), func(i int) error { return fn(items[i]) })...)
}
