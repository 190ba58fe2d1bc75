package wire

// An object's calls on its database. The server runs them one at a time, in the
// order sent, and ends the object if one fails. They do not count as HostCalls.
const (
	CallReadPages  Kind = iota + 136 // PageRun, returns Pages, as staged or else as committed
	CallStagePages                   // Pages, which the next commit publishes
	CallCommit                       // Commit
)

const (
	// PageBytes is the size of a database's pages.
	PageBytes = 4 << 10

	// FramePages is the most pages that one message carries.
	FramePages = 128

	// PageCalls is the most of these calls that an object may have unanswered.
	PageCalls = 64
)

// IsPageCall reports whether the frame is a call on an object's database.
func (k Kind) IsPageCall() bool { return CallReadPages <= k && k <= CallCommit }

// Page is one page of a database.
type Page struct {
	Number uint32 // from 0
	Data   []byte
}

// Pages is any of a database's pages.
type Pages []Page

func (m *Pages) fields(c *codec) {
	if n := c.count(len(*m)); c.decoding {
		if n > FramePages {
			c.fail()
			return
		}
		*m = make(Pages, n)
	}
	for i := range *m {
		number(c, &(*m)[i].Number)
		c.bytes(&(*m)[i].Data)
	}
}

// PageRun asks for adjacent pages. Those past the end are left out.
type PageRun struct{ First, Count uint32 }

func (m *PageRun) fields(c *codec) {
	number(c, &m.First)
	number(c, &m.Count)
}

// Stored is what an object keeps beside its pages.
type Stored struct {
	Size  uint32 // of the database, in pages; those beyond are dropped
	Alarm int64  // Unix milliseconds, or zero for none
}

func (m *Stored) fields(c *codec) {
	number(c, &m.Size)
	number(c, &m.Alarm)
}

// Commit publishes the staged pages and its own, all or none.
type Commit struct {
	Stored
	Pages Pages
}

func (m *Commit) fields(c *codec) {
	m.Stored.fields(c)
	m.Pages.fields(c)
}
