package object

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/sqlite"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

const (
	batchPages = 1024               // that wait for the commit in flight; more are sent after it
	writeCalls = wire.PageCalls / 2 // unanswered, before the script has to wait for the drives
)

// pager keeps an object's pages in the server.
//
// The script does not wait for a commit: its output does. While one commit is
// in flight, the transactions that follow are merged into a batch, which becomes
// the next. So a busy object pays for one sync among many transactions, and a
// page that they all change is sent once. The server takes calls in order, so
// only the batch has to be looked through by a read.
type pager struct {
	task   *loop.Task
	size   uint32         // in pages, with those staged
	batch  *batch         // or nil
	writes []loop.Pending // unanswered, oldest first

	ahead    map[uint32][]byte // read, and not yet asked for
	lastRead wire.PageRun
}

// batch is whole transactions that have not been sent.
type batch struct {
	pages  map[uint32][]byte
	stored wire.Stored
	open   func() // the output gate
}

func (p *pager) Stage(pages []sqlite.Page) error {
	if err := p.send(); err != nil { // or the batch's commit would publish them
		return err
	}
	staged := make(wire.Pages, len(pages))
	for i, page := range pages {
		staged[i] = wire.Page(page)
		delete(p.ahead, page.Number)
		p.size = max(p.size, page.Number+1)
	}
	return p.stage(staged)
}

func (p *pager) Commit(change sqlite.Change) error {
	if p.batch == nil {
		p.batch = &batch{pages: map[uint32][]byte{}, open: p.task.CloseOutput()}
	}
	b, shrank := p.batch, change.Size < p.size
	p.size, b.stored = change.Size, wire.Stored{Size: change.Size, Alarm: change.Alarm}
	for _, page := range change.Pages {
		b.pages[page.Number] = page.Data
		delete(p.ahead, page.Number)
	}
	if shrank { // it goes at once, or the next to grow would bring the dropped pages back
		p.ahead = nil
	}
	if shrank || len(p.writes) == 0 || len(b.pages) >= batchPages {
		return p.send()
	}
	return nil
}

// send commits the batch, if there is one.
func (p *pager) send() error {
	b := p.batch
	if b == nil {
		return nil
	}
	p.batch = nil
	pages := make(wire.Pages, 0, len(b.pages))
	for _, number := range slices.Sorted(maps.Keys(b.pages)) {
		if number < b.stored.Size {
			pages = append(pages, wire.Page{Number: number, Data: b.pages[number]})
		}
	}
	excess := max(len(pages)-wire.FramePages, 0)
	if err := p.stage(pages[:excess]); err != nil {
		return err
	}
	return p.write(wire.CallCommit, &wire.Commit{Stored: b.stored, Pages: pages[excess:]}, b.open)
}

func (p *pager) stage(pages wire.Pages) error {
	for some := range slices.Chunk(pages, wire.FramePages) {
		if err := p.write(wire.CallStagePages, &some, func() {}); err != nil {
			return err
		}
	}
	return nil
}

// write makes a call. If that fails, memory is ahead of storage, and the object must go.
func (p *pager) write(kind wire.Kind, m wire.Message, done func()) error {
	if len(p.writes) >= writeCalls {
		if err := p.writes[0].Wait(); err != nil {
			return err
		}
	}
	p.writes = append(p.writes, p.task.CallDirect(kind, m, nil, func(err error) {
		if p.writes = slices.Delete(p.writes, 0, 1); err == nil {
			if done(); len(p.writes) == 0 {
				err = p.send()
			}
		}
		if err != nil {
			p.task.Kill(fmt.Errorf("a write to its storage failed: %w", err))
		}
	}))
	return nil
}
