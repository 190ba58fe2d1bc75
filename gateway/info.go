package gateway

import (
	"errors"
	"log/slog"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/drive"
)

// Info describes a running server.
type Info struct {
	Endpoint  string `json:"endpoint"` // the URL for S3 clients
	AdminURL  string `json:"admin_url"`
	SiteURL   string `json:"site_url"`           // with BUCKET for the name
	ScriptURL string `json:"script_url"`         // with SCRIPT for the name
	HTTPURL   string `json:"http_url,omitempty"` // the port that redirects to HTTPS

	Node           string `json:"node,omitempty"`            // its id, in a cluster
	ClusterAddress string `json:"cluster_address,omitempty"` // at which the other nodes reach it

	AccessKey string `json:"-"` // the root key
	SecretKey string `json:"-"`

	Drives       int  `json:"drives"`
	DataShards   int  `json:"data_shards"`
	ParityShards int  `json:"parity_shards"`
	SharedDisk   bool `json:"shared_disk"` // one disk holds more drives than can be lost

	// What was wrong at start.
	Offline  []string `json:"offline_drives,omitempty"`
	ReadOnly string   `json:"read_only,omitempty"`
	Full     string   `json:"full,omitempty"`
}

func describe(ports *ports, s *stack) Info {
	drives, root, self := s.drives, s.root, s.node.Self()
	k, m := drives.Geometry()
	return Info{
		Endpoint:       ports.public.Endpoint(),
		AdminURL:       ports.adminURL(),
		SiteURL:        ports.public.SiteURL("BUCKET"),
		ScriptURL:      ports.public.ScriptURL("SCRIPT"),
		Node:           self.ID,
		ClusterAddress: self.Address,
		AccessKey:      root.AccessKey,
		SecretKey:      root.Secret,
		Drives:         len(drives.Drives()),
		DataShards:     k,
		ParityShards:   m,
		SharedDisk:     drives.SharedDisk(),
	}
}

// noteTrouble asks only the drives, so that it adds nothing to a large store's start.
func (info *Info) noteTrouble(drives *drive.Set, log *slog.Logger) {
	for _, d := range drives.Own() {
		if !d.Online() {
			info.Offline = append(info.Offline, d.Path)
		}
	}
	if len(info.Offline) > 0 {
		log.Warn("the store is degraded", "offline", info.Offline)
	}
	switch _, err := drives.WithRoom(0, drive.ForData); {
	case errors.Is(err, drive.ErrReadOnly):
		info.ReadOnly = err.Error()
		log.Warn("the store is read-only", "cause", err)
	case errors.Is(err, drive.ErrNoSpace):
		info.Full = err.Error()
		log.Warn("the store is full", "cause", err)
	}
}

// localTarget is what commands on this machine are told.
func localTarget(config Config, ports *ports, root access.Key) adminapi.Target {
	target := adminapi.Target{AdminURL: ports.admin.Direct()}
	if ports.tls != nil {
		target.Certificate, target.CABundle = ports.tls.Local.Certificate[0], ports.tls.caBundle
	}
	// An operator who supplies both keys means to keep secrets off the disk.
	if config.AccessKey == "" || config.MasterKey == "" {
		target.AccessKey, target.SecretKey = root.AccessKey, root.Secret
	}
	return target
}
