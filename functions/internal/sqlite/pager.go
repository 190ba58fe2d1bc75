package sqlite

// PageBytes is the size of every page.
const PageBytes = 4096

// Page is a page's contents. Pages are numbered from zero.
type Page struct {
	Number uint32
	Data   []byte // PageBytes long, and never changed afterwards
}

// Change is the end of a transaction. The pages staged since the last Change
// and then its own become part of the database all at once.
type Change struct {
	Pages []Page
	Size  uint32 // in pages; any at or past it are dropped, staged ones too
	Alarm int64  // in Unix milliseconds, or zero for none
}

// Pager keeps one database's pages. Its methods may block. An error from one
// breaks the database.
type Pager interface {
	// Read returns a page as it was last staged or committed, durable yet or not.
	// It returns nil for one that never was.
	Read(number uint32) ([]byte, error)

	// Stage takes pages of a transaction that is too large for memory. They must
	// not become part of the database with any earlier Change.
	Stage(pages []Page) error

	// Commit takes a Change, which need not be durable when it returns.
	Commit(Change) error
}

// Scratch keeps what a database's journals and sorts cannot fit in memory, in
// numbered blocks of limits.ScratchBlockBytes. They need not outlive the database.
type Scratch interface {
	ReadBlock(number uint32) ([]byte, error)
	WriteBlock(number uint32, data []byte) error
	Clear() error
}
