package web

import "bytes"

// Buffer is a body held in memory.
type Buffer struct{ bytes.Buffer }

// NewBuffer returns a body that reads from data, without copying it.
func NewBuffer(data []byte) *Buffer { return &Buffer{*bytes.NewBuffer(data)} }

// Close does nothing: there is nothing to release.
func (*Buffer) Close() error { return nil }
