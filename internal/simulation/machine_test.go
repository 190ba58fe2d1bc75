package simulation

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

const (
	patience = 20 * time.Millisecond
	hangTime = 3 * patience

	// Each volume's calls end on a nanosecond of their own within this period,
	// so two volumes never wake together.
	timeSlots = 256
)

var errCrashed = errors.New("the process has died")

// machine stands between the store and its file system, and decides each call's fate.
type machine struct {
	*simfs.FS
	seed uint64
	skip func(op simfs.Op, path string) bool // syncs to leave out

	mu        sync.Mutex
	volumes   map[string]*volume
	boot      int
	dead      bool
	crashOdds int    // one in so many changes ends the process; zero for none
	trace     uint32 // a checksum of every call and its time
}

type volume struct {
	random   *rand.Rand // drawn from once for each decision about this volume's calls
	slot     time.Duration
	failOdds int // one in so many calls fails; zero for none
}

func newMachine(seed uint64, skip func(simfs.Op, string) bool) *machine {
	m := &machine{FS: simfs.New(), seed: seed, skip: skip, volumes: map[string]*volume{}}
	m.SetHook(m.decide)
	return m
}

func (m *machine) volumeOf(path string) *volume {
	name, _, _ := strings.Cut(path[1:], "/")
	if m.volumes[name] == nil {
		slot := timeSlots - 1 - len(name) // the root and DATA
		_, _ = fmt.Sscanf(name, "drive%d", &slot)
		m.volumes[name] = &volume{random: rand.New(rand.NewPCG(m.seed, uint64(slot))), slot: time.Duration(slot)}
	}
	return m.volumes[name]
}

func (v *volume) oneIn(odds int) bool { return odds > 0 && v.random.IntN(odds) == 0 }

func (v *volume) latency() time.Duration {
	wait := time.Duration(1+v.random.IntN(64)) * timeSlots
	if v.oneIn(8 * v.failOdds) {
		wait += hangTime
	}
	end := time.Duration(time.Now().UnixNano()) + wait
	return wait - end%timeSlots + v.slot
}

func (m *machine) decide(op simfs.Op, path string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.dead {
		return errCrashed
	}
	v, boot := m.volumeOf(path), m.boot
	wait := v.latency()
	m.mu.Unlock()
	time.Sleep(wait)
	m.mu.Lock()
	if m.dead || m.boot != boot {
		return errCrashed
	}
	m.trace = crc32.Update(m.trace+uint32(wait), crc32.IEEETable, []byte(string(op)+path))
	return m.fate(v, op, path)
}

func (m *machine) fate(v *volume, op simfs.Op, path string) error {
	// Dying before a read leaves the same disks as dying before the next change.
	reads := op == simfs.Open || op == simfs.Read || op == simfs.Stat || op == simfs.List
	switch {
	case !reads && v.oneIn(m.crashOdds):
		m.dead = true
		return errCrashed
	case v.oneIn(v.failOdds):
		return syscall.EIO
	case m.skip != nil && m.skip(op, path):
		return simfs.ErrSkip
	}
	return nil
}

func (m *machine) locked(fn func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	fn()
}

func (m *machine) setCrashOdds(odds int) { m.locked(func() { m.crashOdds = odds }) }
func (m *machine) setFailOdds(path string, odds int) {
	m.locked(func() { m.volumeOf(path).failOdds = odds })
}
func (m *machine) crash() { m.locked(func() { m.dead = true }) }

func (m *machine) crashed() (dead bool) {
	m.locked(func() { dead = m.dead })
	return dead
}

// reboot lets a new process start. Calls that the last one left hanging never land.
func (m *machine) reboot() {
	m.locked(func() { m.dead, m.boot = false, m.boot+1 })
	m.Kill()
}
