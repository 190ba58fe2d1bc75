package secret

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func TestSecretsOutliveDrivesAndNeedTheMasterKey(t *testing.T) {
	sim := simfs.New()
	open := func(masterKey string) (*Box, error) {
		drives, err := drive.Open(drive.Config{
			FS: sim, DataDir: "/data", Paths: []string{"/a", "/b", "/c"}, Parity: 1, Log: slog.New(slog.DiscardHandler),
		})
		if err != nil {
			t.Fatal(err)
		}
		defer drives.Close()
		return Open(drives, masterKey)
	}
	box, err := open("")
	if err != nil {
		t.Fatal(err)
	}
	sealed := box.Seal([]byte("hunter2"), "key A")
	if _, err := box.Unseal(sealed, "key B"); err == nil || bytes.Contains(sealed, []byte("hunter2")) {
		t.Error("a secret can be read outside its context")
	}

	if _, err := open("master"); err != nil {
		t.Fatal(err)
	}
	sim.CutPower(1)
	sim.Destroy("/a")
	sim.Destroy("/data")
	for _, wrong := range []string{"", "other"} {
		if _, err := open(wrong); err == nil || !strings.Contains(err.Error(), "LEDGE_MASTER_KEY") {
			t.Errorf("with master key %q: %v", wrong, err)
		}
	}
	if box, err = open("master"); err != nil {
		t.Fatal(err)
	}
	if plain, err := box.Unseal(sealed, "key A"); string(plain) != "hunter2" {
		t.Errorf("unsealed %q, %v", plain, err)
	}
}
