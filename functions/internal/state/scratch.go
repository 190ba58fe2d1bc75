package state

import (
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// scratch is an object's room on the server's disk.
type scratch struct{ task *loop.Task }

func (s scratch) ReadBlock(number uint32) ([]byte, error) {
	var block wire.Block
	err := s.task.CallSync(wire.CallReadScratch, &wire.Block{Number: number}, &block)
	return block.Data, err
}

func (s scratch) WriteBlock(number uint32, data []byte) error {
	return s.task.CallSync(wire.CallWriteScratch, &wire.Block{Number: number, Data: data}, nil)
}

func (s scratch) Clear() error { return s.task.CallSync(wire.CallClearScratch, nil, nil) }
