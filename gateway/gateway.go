// Package gateway is a whole ledge server: it opens the stores, listens, and
// sends each request to S3, a site, a script or the admin API.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	"github.com/ledgestore/ledge/gateway/internal/admin"
	"github.com/ledgestore/ledge/gateway/internal/cloudflare"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/drive"
)

// DefaultParity asks for the store's own parity, or for a new store the one
// that suits its number of drives.
const DefaultParity = drive.DefaultParity

// Config describes a server.
type Config struct {
	DataDir string
	Drives  []string // beside those that the store remembers
	Parity  int      // or DefaultParity

	Listen      string // HOST:PORT of objects, sites and scripts; port 0 picks a free one
	AdminListen string
	Domain      string
	TLSCert     string // PEM files, for both listeners; both or neither
	TLSKey      string

	TrustedProxies []string // addresses and CIDR blocks whose X-Forwarded-* headers are believed
	CountryHeader  string   // in which they give the client's country

	Colo         string   // request.cf.colo
	GeoIP        []string // MaxMind databases, for the rest of request.cf
	AllowNet     []string // private addresses and CIDR blocks that scripts may fetch from
	ScriptMemory int64    // bytes for all runners together; zero for the default

	AccessKey string // the root key; with neither half, the store's own is kept or made
	SecretKey string
	MasterKey string // if set, wraps the key that secrets are stored under

	Log *slog.Logger
}

// Info describes a running server.
type Info struct {
	Endpoint  string `json:"endpoint"` // the URL for S3 clients
	AdminURL  string `json:"admin_url"`
	SiteURL   string `json:"site_url"`   // with BUCKET for the name
	ScriptURL string `json:"script_url"` // with SCRIPT for the name

	Drives       int  `json:"drives"`
	DataShards   int  `json:"data_shards"`
	ParityShards int  `json:"parity_shards"`
	SharedDisk   bool `json:"shared_disk"` // one disk holds more drives than can be lost

	// What was wrong at start.
	Offline  []string `json:"offline_drives,omitempty"`
	ReadOnly string   `json:"read_only,omitempty"`
	Full     string   `json:"full,omitempty"`
}

// Server is a running server. A program that starts one must call
// functions.RunnerMain before anything else.
type Server struct {
	Info Info

	stack    *stack
	edges    []*edge.Server
	announce io.Closer // nil if local commands could not be told
}

// Start opens the store, making it if there is none, and starts to serve. What
// can be checked without the store is checked first, so that a mistaken command
// formats nothing.
func Start(ctx context.Context, config Config) (*Server, error) {
	if err := checkRootKey(config.AccessKey, config.SecretKey); err != nil {
		return nil, fmt.Errorf("root key: %w", err)
	}
	ports, err := listen(config)
	if err != nil {
		return nil, err
	}
	around, err := survey(config, ports.public.Address)
	if err != nil {
		return nil, errors.Join(err, ports.close())
	}
	stack, err := openStack(ctx, config, around)
	if err != nil {
		return nil, errors.Join(err, ports.close())
	}

	s := &Server{Info: describe(ports, stack.drives), stack: stack}
	s.Info.noteTrouble(stack.drives, config.Log)
	// A full disk must not stop a server from starting, to read and to delete.
	if s.announce, err = adminapi.Announce(config.DataDir, localTarget(config, ports, stack.root)); err != nil {
		config.Log.Warn("local commands will not find this server unless LEDGE_ADMIN_URL and the root key are set", "error", err)
	}
	api := admin.New(admin.Config{
		Blobs: stack.blobs, Drives: stack.drives, Jobs: stack.jobs, Keys: stack.keys, Meter: stack.meter, Scripts: stack.scripts,
		KV: stack.kv, Namespaces: stack.namespaces, Domains: stack.domains, Routes: stack.routes, Pipeline: stack.pipeline,
		Public: ports.public.Address, Log: config.Log,
	})
	withCloudflare := cloudflare.New(cloudflare.Config{
		Keys: stack.keys, KV: stack.kv, Pipeline: stack.pipeline, Scripts: stack.scripts, Deployer: api, Routes: stack.routes,
		Secrets: stack.secrets, Public: ports.public.Address, Log: config.Log,
	}, api)
	s.edges = []*edge.Server{
		ports.serve(ports.public, newRouter(ports.public.Domain, stack, config.Log), config.Log),
		ports.serve(ports.admin, withCloudflare, config.Log),
	}
	return s, nil
}

func checkRootKey(accessKey, secretKey string) error {
	switch {
	case accessKey == "" && secretKey == "":
		return nil
	case accessKey == "" || secretKey == "":
		return errors.New("give both an access key and a secret key, or neither")
	default:
		return access.CheckKey(accessKey, secretKey)
	}
}

func describe(ports *ports, drives *drive.Set) Info {
	k, m := drives.Geometry()
	return Info{
		Endpoint:     ports.public.Endpoint(),
		AdminURL:     ports.admin.Endpoint(),
		SiteURL:      ports.public.SiteURL("BUCKET"),
		ScriptURL:    ports.public.ScriptURL("SCRIPT"),
		Drives:       len(drives.Drives()),
		DataShards:   k,
		ParityShards: m,
		SharedDisk:   drives.SharedDisk(),
	}
}

// noteTrouble asks only the drives, so that it adds nothing to a large store's start.
func (info *Info) noteTrouble(drives *drive.Set, log *slog.Logger) {
	for _, d := range drives.Drives() {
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
	target := adminapi.Target{AdminURL: ports.admin.Direct(), CABundle: ports.caBundle}
	if ports.certificate != nil {
		target.Certificate = ports.certificate.Leaf.Raw
	}
	// An operator who supplies both keys means to keep secrets off the disk.
	if config.AccessKey == "" || config.MasterKey == "" {
		target.AccessKey, target.SecretKey = root.AccessKey, root.Secret
	}
	return target
}

// Shutdown stops listening, lets the requests in flight finish, and then closes
// the store. If ctx ends first, the requests are cut off and the store is still
// closed in good order.
func (s *Server) Shutdown(ctx context.Context) error {
	errs := make([]error, len(s.edges))
	var draining sync.WaitGroup
	for i, e := range s.edges {
		draining.Go(func() { errs[i] = e.Shutdown(ctx) })
	}
	if s.announce != nil {
		_ = s.announce.Close() // it only holds a lock
	}
	draining.Wait()

	var cutOff error
	if errors.Join(errs...) != nil {
		cutOff = fmt.Errorf("requests were cut off: %w", ctx.Err())
	}
	return errors.Join(cutOff, s.stack.close())
}
