package lanes

import "golang.org/x/sys/cpu"

func supported() bool { return cpu.X86.HasAVX512F && cpu.X86.HasAVX512VL }

// blocks hashes size bytes of each stream: whole blocks, and at least one.
//
//go:noescape
func blocks(state *[4][width]uint32, data *[width]*byte, size int, sines *[64]uint32)
