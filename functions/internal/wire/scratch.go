package wire

// An object's calls on its scratch space, where SQLite puts the journals and
// sorts that outgrow memory. Each is awaited before the next is made.
const (
	CallReadScratch  Kind = iota + 172 // Block without data, returns Block
	CallWriteScratch                   // Block
	CallClearScratch
)

// Block is a numbered part of an object's scratch space.
type Block struct {
	Number uint32
	Data   []byte
}

func (m *Block) fields(c *codec) {
	number(c, &m.Number)
	c.bytes(&m.Data)
}
