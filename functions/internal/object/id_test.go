package object

import (
	"encoding/hex"
	"testing"
)

// Stored objects would be lost if a name came to give another id.
func TestANameAlwaysGivesTheSameID(t *testing.T) {
	const want = "0bb6db9a593ef1b26d9f1c1d114c0660c6c4587875e3d36b4b05520fdb9565ee"
	if got := hex.EncodeToString(idFromName(7, "counter").bytes[:]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
