package simulation

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/ledgestore/ledge/internal/drive"
)

const crashesPerRun = 20

// operation is one thing that a client, an operator or the hardware does.
type operation struct {
	name   string
	weight int
	run    func(*world) error
}

func operations() []operation {
	return []operation{
		{"create bucket", 3, (*world).createBucket},
		{"configure bucket", 4, (*world).configureBucket},
		{"delete bucket", 1, (*world).deleteBucket},
		{"put", 30, (*world).put},
		{"delete", 8, (*world).deleteObject},
		{"delete a version", 12, (*world).deleteVersion},
		{"toggle a legal hold", 3, (*world).toggleHold},
		{"copy", 5, (*world).copyObject},
		{"tag", 3, (*world).tag},
		{"open a reader", 4, (*world).openReader},
		{"finish a reader", 2, (*world).finishReader},
		{"create upload", 3, (*world).createUpload},
		{"put part", 7, (*world).putPart},
		{"complete upload", 3, (*world).completeUpload},
		{"abort upload", 1, (*world).abortUpload},

		{"name a namespace", 2, (*world).nameNamespace},
		{"remove a namespace", 1, (*world).removeNamespace},
		{"put a pair", 12, (*world).putPair},
		{"put pairs", 4, (*world).putPairs},
		{"delete a pair", 3, (*world).deletePair},
		{"let a minute pass", 3, (*world).passAMinute},

		{"upkeep", 10, (*world).upkeep},
		{"snapshot", 3, (*world).snapshot},
		{"scrub", 1, (*world).scrub},
		{"heal", 3, (*world).heal},
		{"add a drive", 1, (*world).addDrive},
		{"retire a drive", 1, (*world).retireDrive},
		{"restart", 1, (*world).start},

		{"harm a drive", 5, func(w *world) error { w.harm(); return nil }},
		{"return a drive", 2, (*world).returnDrive},
		{"crash", 3, func(w *world) error { w.machine.crash(); return nil }},
	}
}

// observers each read one kind of state from the store.
func observers() []func(*world, state) error {
	return []func(*world, state) error{(*world).observeBuckets, (*world).observeNamespaces}
}

// world is one run: a machine, the store on it, and what the store must hold.
type world struct {
	*stack // nil between processes
	model
	ctx     context.Context
	log     *slog.Logger
	random  *rand.Rand
	machine *machine
	noise   []byte    // that bodies are cut from
	kvTime  time.Time // moves only by a step, so that no pair expires during one

	parity  int
	fresh   []string // the drives to format, until that is done
	named   int      // drive paths so far
	members []string // the drives when last seen
	hurt    []string // drives that were harmed since the last heal
	upsets  int      // counts what may cost a deleted object its shards
	readers []heldReader
	parts   map[string][]byte // by ETag
	bodies  map[uint32][]byte // by CRC

	crashes, writes int
}

func newWorld(ctx context.Context, m *machine, noise []byte, log *slog.Logger) *world {
	w := &world{
		ctx: ctx, log: log, machine: m, noise: noise, kvTime: time.Now(), random: rand.New(rand.NewPCG(m.seed, timeSlots)),
		model: model{now: state{}}, parts: map[string][]byte{}, bodies: map[uint32][]byte{},
	}
	drives := pick(w, 3, 4, 5, 6, 6, 1+w.random.IntN(8), 1+w.random.IntN(16))
	for range drives {
		w.fresh = append(w.fresh, w.newDrivePath())
	}
	w.parity = min(drives-1, pick(w, 1, 2, 2, w.random.IntN(4)))
	return w
}

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) oneIn(odds int) bool { return w.random.IntN(odds) == 0 }

func (w *world) run() error {
	defer func() {
		w.stop()
		time.Sleep(2 * hangTime) // for the calls that still hang
	}()
	err := w.start()
	for err == nil && w.crashes < crashesPerRun {
		err = w.step()
	}
	if err != nil {
		return err
	}
	return w.empty()
}

func (w *world) step() error {
	op := w.chooseOperation()
	w.log.Info("STEP " + op.name)
	w.machine.setCrashOdds(pick(w, 0, 0, 0, 0, 0, 0, 0, 8, 40, 200))
	err := op.run(w)
	w.machine.setCrashOdds(0)
	if w.machine.crashed() && !errors.Is(err, errWrong) {
		err = w.start()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", op.name, err)
	}
	return nil
}

func (w *world) chooseOperation() operation {
	const heaviest = 30
	for all := operations(); ; {
		if op := pick(w, all...); w.random.IntN(heaviest) < op.weight {
			return op
		}
	}
}

// errWrong marks a wrong answer, which no fault excuses.
var errWrong = errors.New("wrong answer")

// excuse drops the failure of a change that a harmed drive can explain.
func (w *world) excuse(err error) error {
	if err != nil && len(w.hurt) > 0 {
		w.log.Info("excused", "cause", err)
		return nil
	}
	return err
}

// commit tells the model of a write that ended with err.
func (w *world) commit(err error, change func(state)) error {
	if err == nil {
		w.writes++
		w.acknowledged(change)
		return nil
	}
	w.unacknowledged(change)
	if err := w.excuse(err); err != nil || w.machine.crashed() {
		return err
	}
	return w.verify()
}

// verify compares all that the store holds with the model.
func (w *world) verify() error {
	found := state{}
	for _, observe := range observers() {
		if err := observe(w, found); err != nil {
			return err
		}
	}
	return w.accept(found)
}

// stop ends the process, by a kill or a power cut if it has crashed.
func (w *world) stop() {
	for _, r := range w.readers {
		r.Close()
	}
	if w.stack != nil {
		_ = w.close() // a crashed process can close nothing
	}
	w.stack, w.readers = nil, nil
	if w.machine.crashed() {
		w.crashes++
		cut := !w.oneIn(3)
		if w.log.Info("CRASH", "power cut", cut); cut {
			w.machine.CutPower(w.random.Uint64())
		}
	}
	w.machine.reboot()
}

// start recovers the store, through any crashes on the way, and checks it.
func (w *world) start() (err error) {
	for steadied := false; ; {
		w.stop()
		if w.fresh == nil && !steadied && w.oneIn(8) {
			w.harm()
		}
		w.machine.setCrashOdds(pick(w, 0, 0, 0, 40, 150))
		w.stack, err = openStack(w.ctx, drive.Config{FS: w.machine, Paths: w.fresh, Parity: w.parity, Log: w.log, Patience: patience}, func() time.Time { return w.kvTime })
		w.machine.setCrashOdds(0)
		switch {
		case w.machine.crashed():
		case err == nil:
			return w.recovered()
		case steadied:
			return fmt.Errorf("start: %w", err)
		default: // a call may fail that worked a moment before, but the next start must succeed
			w.log.Info("could not start", "cause", err)
			steadied = true
			w.steadyDrives()
		}
	}
}

func (w *world) recovered() error {
	w.fresh, w.members = nil, w.drivePaths()
	if err := w.verify(); err != nil {
		return fmt.Errorf("after recovery: %w", err)
	}
	if len(w.hurt) == 0 { // the store is writable, so it has made up its mind
		w.doubts = nil
	}
	return nil
}

// empty deletes everything, after which no shard may be left.
func (w *world) empty() error {
	if err := w.heal(); err != nil {
		return fmt.Errorf("the last heal: %w", err)
	}
	for len(w.readers) > 0 {
		if err := w.finishReader(); err != nil {
			return err
		}
	}
	for _, kind := range []struct {
		name   string
		remove func(*world) error
	}{
		{objectKind, (*world).releaseAndDelete},
		{uploadKind, (*world).abortUpload},
		{bucketKind, (*world).deleteBucket},
		{namespaceKind, (*world).removeNamespace},
	} {
		for len(w.now.names(kind.name)) > 0 {
			if err := kind.remove(w); err != nil {
				return fmt.Errorf("delete every %s: %w", kind.name, err)
			}
		}
	}
	if err := w.start(); err != nil { // which seals the open segments
		return err
	}
	// The start may have cost a drive, and left the store read-only until it is healed.
	if err := errors.Join(w.heal(), w.kv.Maintain(w.ctx), w.heal(), w.upkeep(), w.checkNoKVIsLeft()); err != nil {
		return err
	}
	for _, path := range w.drivePaths() {
		if left := w.machine.Files(path + "/" + drive.SegmentsDir); len(left) > 0 {
			return fmt.Errorf("an empty store keeps shards: %v", left)
		}
	}
	return nil
}
