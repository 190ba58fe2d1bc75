package object

import "github.com/ledgestore/ledge/functions/internal/wire"

const leastAhead = 4 // pages that a read asks for; twice as many each time in a scan

func (p *pager) Read(number uint32) ([]byte, error) {
	if p.batch != nil && p.batch.pages[number] != nil {
		return p.batch.pages[number], nil
	}
	if p.ahead[number] == nil {
		run := runAround(number, p.lastRead)
		var pages wire.Pages
		if err := p.task.CallSync(wire.CallReadPages, &run, &pages); err != nil {
			return nil, err
		}
		p.lastRead = run
		p.keep(pages)
	}
	page := p.ahead[number]
	delete(p.ahead, number)
	return page, nil
}

// runAround chooses what to read for a page. A scan, in either direction, shows
// as a miss just past the last run: it skips the pages that are already cached.
func runAround(number uint32, last wire.PageRun) wire.PageRun {
	more, end := min(max(2*last.Count, leastAhead), wire.FramePages), last.First+last.Count
	switch {
	case number >= end && number-end < leastAhead:
		return wire.PageRun{First: number, Count: more}
	case number < last.First && last.First-number <= leastAhead:
		more = min(more, number+1)
		return wire.PageRun{First: number + 1 - more, Count: more}
	}
	return wire.PageRun{First: number, Count: leastAhead}
}

// keep replaces what was read ahead.
func (p *pager) keep(pages wire.Pages) {
	p.ahead = make(map[uint32][]byte, len(pages))
	for _, page := range pages {
		if p.batch == nil || p.batch.pages[page.Number] == nil {
			p.ahead[page.Number] = page.Data
		}
	}
}
