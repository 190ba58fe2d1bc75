package drive

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func FuzzLabel(f *testing.F) {
	const line = `{"format":1,"drive":7,"store":"ab","parity":1,"ready":true,` +
		`"members":[{"id":7,"path":"drives/1","moves":1,"stage":2}],"keys":[{"id":1,"wrapped":true,"material":"AAEC"}]}`
	f.Add([]byte(line), true)
	f.Add([]byte(line+"\n0000000000000000\n"), false)
	f.Add([]byte(`{"format":2}`), true)
	f.Fuzz(func(t *testing.T, data []byte, signed bool) {
		if signed { // or nothing would get past the checksum
			data = fmt.Appendf(bytes.Clone(data), "\n%016x\n", xxh3.Hash(data))
		}
		sim := simfs.New()
		if err := errors.Join(sim.Mkdir("/d"), vfs.WriteFile(sim, "/d/"+labelName, data)); err != nil {
			t.Fatal(err)
		}
		l, err := readLabel(sim, "/d")
		if err != nil {
			if !errors.Is(err, ErrCorrupt) && !errors.Is(err, errForeign) {
				t.Errorf("a bad label is reported as %v", err)
			}
			return
		}
		if err := writeLabel(sim, "/d", l.Drive, l.roster); err != nil {
			t.Fatal(err)
		}
		l.Format = Format
		if again, err := readLabel(sim, "/d"); err != nil || fmt.Sprint(again) != fmt.Sprint(l) {
			t.Errorf("%+v came back as %+v, %v", l, again, err)
		}
	})
}
