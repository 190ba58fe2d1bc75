//go:build !linux

package guard

// program is left to the system here.
type program struct{}

func findProgram() program { return program{} }
func (program) unmap()     {}
