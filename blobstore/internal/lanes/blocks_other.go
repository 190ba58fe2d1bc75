//go:build !amd64

package lanes

func supported() bool { return false }

func blocks(*[4][width]uint32, *[width]*byte, int, *[64]uint32) { panic("lanes: not supported") }
