package sqlite

import "github.com/ncruces/go-sqlite3"

// memory is the mapping in which an instance of SQLite keeps all of its state.
type memory struct {
	env       *sqlite3.ExtEnv
	accounted int
}

// find loads an extension that does nothing, since the library shows the
// memory only to extensions.
func (m *memory) find(conn *sqlite3.Conn) error {
	return sqlite3.ExtensionInit(conn, func(env *sqlite3.ExtEnv) emptyExtension { //nolint:staticcheck // its successor needs Go 1.27
		m.env = env
		return emptyExtension{}
	}, func() (_, _, _, _ int64) { return 0, 0, 0, 0 })
}

type emptyExtension struct{}

func (emptyExtension) Xsqlite3_extension_init(_, _, _ int32) int32 { return 0 } //nolint:revive // the library's name

// growth returns the bytes taken since it was last called.
func (m *memory) growth() int64 {
	before := m.accounted
	m.accounted = len(m.env.Buf)
	return int64(m.accounted - before)
}

// free closes the instance's files and unmaps it. It runs none of SQLite's code,
// so it is safe wherever that has stopped.
func (m *memory) free() {
	_ = m.env.Close() // our files close without fail, and the mapping is whole
}
