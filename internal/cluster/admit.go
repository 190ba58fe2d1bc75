package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

const (
	badgeFile   = "node.json"
	nodeIDBytes = 6
)

// badge is what a node keeps in its data folder.
type badge struct {
	Node  string `json:"node"`
	Store string `json:"store"`
}

// admit settles who the node is and that it belongs, and returns the cluster's key.
func (n *Node) admit(ctx context.Context) (key []byte, err error) {
	cfg := &n.cfg
	if cfg.Secret == "" {
		return nil, errors.New("a cluster needs LEDGE_CLUSTER_SECRET, the same on every node")
	}
	cfg.Address = cmp.Or(cfg.Address, cfg.Listener.Addr().String())
	if host, _, err := net.SplitHostPort(cfg.Address); err != nil || host == "" || net.ParseIP(host).IsUnspecified() {
		return nil, fmt.Errorf("other nodes cannot connect to %q: give --cluster-advertise HOST:PORT", cfg.Address)
	}
	b, err := readBadge(cfg.DataDir)
	if err != nil {
		return nil, err
	}
	if b.Node != "" && b.Store != cfg.Store {
		return nil, fmt.Errorf("%s belongs to store %s, but the database holds store %s: give this node an empty --data, or the right --metadata", cfg.DataDir, b.Store, cfg.Store)
	}
	if key, err = subscribe(ctx, *cfg); err != nil {
		return nil, err
	}
	if b.Node == "" {
		id := make([]byte, nodeIDBytes)
		rand.Read(id)
		b = badge{Node: hex.EncodeToString(id), Store: cfg.Store}
		if err := b.write(cfg.DataDir); err != nil {
			return nil, fmt.Errorf("keep the node's id: %w", err)
		}
	}
	n.id = b.Node
	return key, nil
}

func readBadge(dir string) (b badge, err error) {
	path := filepath.Join(dir, badgeFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	} else if err != nil {
		return b, err
	}
	if json.Unmarshal(text, &b) != nil || b.Node == "" {
		return badge{}, fmt.Errorf(`%s is damaged: it should hold {"node": ID, "store": ID}, as ledge status shows them`, path)
	}
	return b, nil
}

func (b badge) write(dir string) error {
	text, err := json.Marshal(b)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, badgeFile)
	if err := os.WriteFile(path+".new", append(text, '\n'), 0o600); err != nil {
		return err
	}
	if err := syncPath(path + ".new"); err != nil {
		return err
	}
	if err := os.Rename(path+".new", path); err != nil {
		return err
	}
	return syncPath(dir)
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
