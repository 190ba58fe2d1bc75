package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ledgestore/ledge/gateway"
)

// serveFlags is the command line of serve.
type serveFlags struct {
	gateway.Config
	configFile          string
	parity              int
	scriptMemory        string
	edgeCache           string
	debugListen         string
	logLevel, logFormat string
}

func (a *app) serve() *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server, making a new store if there is none.

With no --drive, six folders in the data folder make a 4+2 store. The store
remembers its drives, so later starts need no --drive.

With --metadata and --cluster-listen, make or join the cluster whose metadata is
in that PostgreSQL database. Every node needs the same LEDGE_CLUSTER_SECRET and
LEDGE_MASTER_KEY. A store that ran alone becomes the cluster's first node.

Every flag is also a variable: --admin-listen is LEDGE_ADMIN_LISTEN, and
LEDGE_DRIVE takes a list with commas. It is also a setting in the TOML file of
--config: admin-listen = ":9001". A flag wins over a variable, and that over
the file. Secrets are variables only:

  LEDGE_ACCESS_KEY, LEDGE_SECRET_KEY  the root key (default: random, and kept)
  LEDGE_MASTER_KEY                    encrypts the key that secrets are stored under
  LEDGE_METRICS_TOKEN                 may read /metrics and nothing else
  LEDGE_CLUSTER_SECRET                by which the nodes of a cluster know each other

The first interrupt or SIGTERM lets transfers finish; a second exits at once.`,
		Example: `  ledge serve
  ledge serve --data /var/lib/ledge --drive /mnt/a --drive /mnt/b --drive /mnt/c
  ledge serve --listen :443 --domain example.com --tls-cert cert.pem --tls-key key.pem
  ledge serve --listen :443 --http-listen :80 --domain example.com --acme-email you@example.com
  ledge serve --config /etc/ledge/ledge.toml
  ledge serve --metadata postgres://ledge@db/ledge --cluster-listen 10.0.0.1:9002`,
		Args: arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			if err := a.complete(&f, c.Flags()); err != nil {
				return err
			}
			return a.runServer(c.Context(), f)
		},
	}
	f.define(command.Flags())
	return command
}

func (f *serveFlags) define(flags *pflag.FlagSet) {
	flags.StringVar(&f.configFile, "config", "", "read settings from this TOML `file`, by the names of these flags")
	flags.StringArrayVar(&f.Drives, "drive", nil, "a drive's `folder`, best on a disk of its own; repeat for each")
	flags.IntVar(&f.parity, "parity", 0, "how many `drives` a new store may lose (default: 0 of one, 1 of two to four, else 2)")
	flags.StringVar(&f.Listen, "listen", "127.0.0.1:9000", "the `address` of S3, sites and scripts; port 0 picks a free one")
	flags.StringVar(&f.AdminListen, "admin-listen", "127.0.0.1:9001", "the `address` of the console, the admin API, /metrics and /healthz")
	flags.StringVar(&f.Domain, "domain", "localhost", "the `name` in BUCKET.name, BUCKET.web.name and SCRIPT.fn.name")
	flags.StringVar(&f.TLSCert, "tls-cert", "", "serve HTTPS on both addresses with this PEM certificate `file`, reloaded when it changes")
	flags.StringVar(&f.TLSKey, "tls-key", "", "the certificate's PEM key `file`")
	flags.StringVar(&f.ACMEEmail, "acme-email", "", "obtain certificates automatically, accepting the authority's terms as this `email` address")
	flags.StringVar(&f.ACMEDirectory, "acme-directory", "", "the `URL` of the ACME authority (default: Let's Encrypt)")
	flags.StringVar(&f.ACMERoots, "acme-roots", "", "trust this PEM `file` when calling a private ACME authority")
	flags.StringVar(&f.HTTPListen, "http-listen", "", "redirect plain HTTP at this `address` to HTTPS, and answer ACME challenges there")
	flags.StringSliceVar(&f.TrustedProxies, "trusted-proxy", nil, "believe X-Forwarded-* from this address or CIDR `block`; repeat for each")
	flags.StringVar(&f.CountryHeader, "country-header", "", "take request.cf.country from this `header` of a trusted proxy")
	flags.StringArrayVar(&f.GeoIP, "geoip", nil, "a MaxMind Country, City or ASN database `file`, for request.cf; repeat for each")
	flags.StringVar(&f.Metadata, "metadata", "", "join a cluster, whose metadata is in the PostgreSQL database at this `URL`")
	flags.StringVar(&f.ClusterListen, "cluster-listen", "", "the `address` on which to serve the cluster's other nodes")
	flags.StringVar(&f.ClusterAdvertise, "cluster-advertise", "", "the `address` at which they reach this one (default: that of --cluster-listen)")
	flags.BoolVar(&f.Edge, "edge", false, "join as an edge node, which has no drives and caches public objects and KV")
	flags.StringVar(&f.edgeCache, "edge-cache", "", "the `size` of an edge node's cache, in memory (default 256MiB)")
	flags.StringVar(&f.Colo, "colo", "", "this server's `name` in request.cf.colo (default LOCAL)")
	flags.StringSliceVar(&f.AllowNet, "allow-net", nil, "let scripts fetch from this private address or CIDR `block`; repeat for each")
	flags.StringVar(&f.scriptMemory, "script-memory", "2GiB", "the `size` of the memory that all running scripts may have together")
	flags.StringVar(&f.logLevel, "log-level", "info", "the least `level` to log: debug (every request), info, warn or error")
	flags.StringVar(&f.logFormat, "log-format", "text", "the `format` of the log on standard error: text or json")
	flags.StringVar(&f.AccessLog, "access-log", "", "append a JSON line for each request to this `file`; - is standard output")
	flags.StringVar(&f.debugListen, "debug-listen", "", "serve Go's profiler, without authentication, at this `address`")
}

func (a *app) runServer(ctx context.Context, f serveFlags) error {
	if f.debugListen != "" {
		profiler, err := serveProfiler(f.debugListen, f.Log)
		if err != nil {
			return err
		}
		defer profiler.Close()
	}

	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	done := make(chan error, 1)
	go func() { done <- a.serveUntil(ctx, f.Config) }()
	for {
		select {
		case err := <-done:
			return err
		case <-signals:
			if ctx.Err() != nil {
				// As safe as a crash: whatever was acknowledged is on the drives.
				return errors.New("stopped by a second signal, without waiting for transfers")
			}
			stop()
		}
	}
}

// serveUntil runs a server until ctx ends, and then drains it.
func (a *app) serveUntil(ctx context.Context, config gateway.Config) error {
	if a.Getenv("GOGC") == "" && a.Getenv("GOMEMLIMIT") == "" {
		paceCollector()
	}
	server, err := gateway.Start(ctx, config)
	if a.Getenv("GOMAXPROCS") == "" { // only now, as the server sizes its work by the real number
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spareProcessors)
		defer runtime.SetDefaultGOMAXPROCS()
	}
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%w\nIs a server already running? --listen, --admin-listen and --cluster-listen choose other ports", err)
	}
	if err != nil {
		return err
	}
	info := server.Info
	config.Log.Info("serving", "s3", info.Endpoint, "admin", info.AdminURL, "data", config.DataDir)
	if err := a.report(info, func(w io.Writer) { a.welcome(w, info, config.DataDir) }); err != nil {
		config.Log.Warn("cannot write to standard output", "error", err)
	}

	<-ctx.Done()
	config.Log.Info("stopping once transfers finish; signal again to exit at once")
	if err := server.Shutdown(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("shut down: %w", err)
	}
	config.Log.Info("stopped")
	return nil
}
