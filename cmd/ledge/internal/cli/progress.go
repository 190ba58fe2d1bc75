package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/ledgestore/ledge/internal/pause"
)

const (
	barCells      = 24 // so that the line fits 80 columns
	plainInterval = 10 * time.Second

	firstPoll   = 10 * time.Millisecond
	slowestPoll = 250 * time.Millisecond
)

// progress shows how far work has come: as a bar on a terminal, and otherwise
// as a plain line now and then.
type progress struct {
	w        io.Writer
	terminal bool
	shown    time.Time
}

func (a *app) newProgress() *progress {
	return &progress{w: a.Stderr, terminal: isTerminal(a.Stderr) && a.Getenv("TERM") != "dumb", shown: time.Now()}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func (p *progress) show(label string, done, total int64) {
	switch {
	case p.terminal:
		filled := int(share(done, total) * barCells)
		fmt.Fprintf(p.w, "\r%s [%s%s] %s\x1b[K", printable(label), strings.Repeat("#", filled), strings.Repeat("-", barCells-filled), amount(done, total))
	case time.Since(p.shown) >= plainInterval:
		p.shown = time.Now()
		fmt.Fprintf(p.w, "%s: %s\n", printable(label), amount(done, total))
	}
}

// clear takes the bar away.
func (p *progress) clear() {
	if p.terminal {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
}

func share(done, total int64) float64 {
	return min(1, max(0, float64(done)/float64(max(1, total))))
}

func amount(done, total int64) string {
	return fmt.Sprintf("%d%%, %s of %s", int(100*share(done, total)), size(done), size(total))
}

// poll calls check until it is done or fails. The slower the answers, the
// longer it rests, so that watching a large store takes little from the work.
func poll(ctx context.Context, check func() (done bool, err error)) error {
	for rest := firstPoll; ; rest = min(2*rest, slowestPoll) {
		began := time.Now()
		if done, err := check(); done || err != nil {
			return err
		}
		if !pause.For(ctx, rest+4*time.Since(began)) {
			return ctx.Err()
		}
	}
}

// meter is a progress bar for work that reports more often than is worth drawing.
type meter struct {
	*progress
	label string
	drawn time.Time
}

func (a *app) newMeter(label string) *meter { return &meter{progress: a.newProgress(), label: label} }

func (m *meter) update(done, total int64) {
	if time.Since(m.drawn) >= slowestPoll {
		m.drawn = time.Now()
		m.show(m.label, done, total)
	}
}
