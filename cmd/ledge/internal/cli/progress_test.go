package cli

import (
	"strings"
	"testing"
	"time"
)

func TestProgressIsABarOnlyOnATerminal(t *testing.T) {
	for terminal, want := range map[bool]string{
		true:  "\rheal [######------------------] 25%, 1.0 KiB of 4.0 KiB\x1b[K\rheal [########################] 100%, 5.0 KiB of 4.0 KiB\x1b[K\r\x1b[K",
		false: "heal: 25%, 1.0 KiB of 4.0 KiB\n",
	} {
		var got strings.Builder
		p := &progress{w: &got, terminal: terminal, shown: time.Now().Add(-plainInterval)}
		p.show("heal", 1024, 4096)
		p.show("heal", 5120, 4096)
		p.clear()
		if got.String() != want {
			t.Errorf("terminal is %t: got %q, want %q", terminal, &got, want)
		}
	}
}
