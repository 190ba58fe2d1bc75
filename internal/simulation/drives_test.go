package simulation

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/drive"
)

// maxUpkeepRounds outlasts the rest that a store takes after a failed repair.
const maxUpkeepRounds = 64

func (w *world) newDrivePath() string {
	w.named++
	return fmt.Sprintf("/drive%d", w.named)
}

func (w *world) drivePaths() (paths []string) {
	for _, d := range w.drives.Drives() {
		paths = append(paths, d.Path)
	}
	return paths
}

// harm does damage to a drive, keeping the unhealed ones within the parity.
func (w *world) harm() {
	if w.parity == 0 {
		return
	}
	path := pick(w, w.members...)
	if len(w.hurt) == w.parity {
		path = pick(w, w.hurt...)
	} else if !slices.Contains(w.hurt, path) {
		w.hurt = append(w.hurt, path)
	}
	w.upsets++
	how := pick(w, "fail calls", "fail calls", "flip bits", "unplug", "unplug", "destroy")
	w.log.Info("HARM", "drive", path, "how", how)
	switch how {
	case "fail calls":
		w.machine.setFailOdds(path, pick(w, 2, 10, 50))
	case "flip bits":
		w.machine.Rot(path, w.random.Uint64(), pick(w, 1, 4, 32))
	case "unplug":
		w.machine.Unplug(path)
	case "destroy":
		w.machine.Destroy(path)
	}
}

func (w *world) returnDrive() error {
	if len(w.hurt) > 0 {
		path := pick(w, w.hurt...)
		w.machine.Plug(path)
		w.machine.setFailOdds(path, 0)
		w.drives.Probe()
	}
	return nil
}

func (w *world) steadyDrives() {
	for _, path := range w.hurt {
		w.machine.setFailOdds(path, 0)
	}
	time.Sleep(2 * hangTime)
}

// heal does what an operator would, after which the store must be as good as new.
func (w *world) heal() error {
	w.steadyDrives()
	for _, path := range w.hurt {
		w.machine.Plug(path)
	}
	if err := w.replaceDrives(); err != nil {
		return err
	}
	report, err := w.blobs.Scrub(w.ctx, blobstore.ScrubOptions{Heal: true})
	if err != nil {
		return err
	}
	for round := 0; slices.ContainsFunc(w.drives.Drives(), (*drive.Drive).Retiring); round++ {
		if err := w.finishReader(); err != nil { // a drive waits for its readers
			return err
		}
		if err := w.maintain(w.ctx); err != nil || round == maxUpkeepRounds {
			return errors.Join(errors.New("a drive does not finish retiring"), err)
		}
	}
	health, err := w.blobs.Health(w.ctx)
	if err != nil || w.machine.crashed() {
		return err
	}
	if report.LostCount+report.UnavailableCount+report.Degraded+report.Unknown > 0 || health.CanLose != w.parity || health.ReadOnly != nil {
		return fmt.Errorf("a heal ends with %+v and %+v", report, health)
	}
	w.hurt, w.members = nil, w.drivePaths()
	return nil
}

func (w *world) replaceDrives() error {
	w.drives.Probe()
	for _, d := range w.drives.Drives() {
		if d.Online() {
			continue
		}
		w.upsets++
		path := d.Path
		if len(w.machine.Files(path)) == 0 && w.oneIn(3) {
			path = w.newDrivePath()
		}
		w.log.Info("REPLACE", "drive", d.Path, "by", path)
		if err := w.drives.Replace(path); err != nil {
			return err
		}
	}
	return nil
}

func (w *world) addDrive() error { return w.excuse(w.drives.Add(w.newDrivePath())) }

func (w *world) retireDrive() error {
	err := w.drives.Retire(pick(w, w.drivePaths()...))
	if errors.Is(err, drive.ErrRefused) {
		return nil
	}
	return w.excuse(err)
}

func (w *world) upkeep() error   { return w.excuse(w.maintain(w.ctx)) }
func (w *world) snapshot() error { return w.excuse(w.meta.Snapshot(w.ctx)) }

func (w *world) scrub() error {
	report, err := w.blobs.Scrub(w.ctx, blobstore.ScrubOptions{Heal: w.oneIn(2)})
	if report.LostCount+report.UnavailableCount > 0 {
		return fmt.Errorf("a scrub reports losses: %v, %v", report.Lost, report.Unavailable)
	}
	return w.excuse(err)
}
