package adminapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// LocalName is the TLS server name under which the admin port presents the
// certificate in its Target, which lasts while the operator's are replaced.
const LocalName = "local.ledge.invalid"

// recordName is the file in the data folder that tells local commands where the
// server is. The server keeps it locked, so one left by a crash is known to be
// stale, and the root key is never sent to whoever has the port now.
const recordName = "server.json"

// ErrNotRunning means that no server is using a data folder.
var ErrNotRunning = errors.New("no server is running")

// Target is how to reach a server and be let in.
type Target struct {
	AdminURL    string `json:"admin_url"`
	AccessKey   string `json:"access_key,omitempty"`
	SecretKey   string `json:"secret_key,omitempty"`
	Certificate []byte `json:"certificate,omitempty"` // in DER; if set, the only one trusted
	CABundle    string `json:"ca_bundle,omitempty"`   // the certificate's file, if it is self-signed
}

// Announce records target in a data folder, for its owner's eyes only. Find
// returns it until the result is closed or the process ends.
func Announce(dataDir string, target Target) (io.Closer, error) {
	path := filepath.Join(dataDir, recordName)
	// On a full disk, the last server's record makes room for this one.
	for _, stale := range []string{path, path + ".tmp"} {
		if err := os.Remove(stale); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	file, err := os.OpenFile(path+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	err = errors.Join(json.NewEncoder(file).Encode(target), syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB))
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Find returns the server that is using a data folder, or ErrNotRunning.
func Find(dataDir string) (target Target, err error) {
	file, err := os.Open(filepath.Join(dataDir, recordName))
	if errors.Is(err, fs.ErrNotExist) {
		return target, ErrNotRunning
	}
	if err != nil {
		return target, err
	}
	defer file.Close()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil {
		return target, ErrNotRunning
	}
	if err := json.NewDecoder(file).Decode(&target); err != nil {
		return target, fmt.Errorf("read %s: %w", file.Name(), err)
	}
	return target, nil
}
