package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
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

Every flag is also a variable: --admin-listen is LEDGE_ADMIN_LISTEN, and
LEDGE_DRIVE takes a list with commas. It is also a setting in the TOML file of
--config: admin-listen = ":9001". A flag wins over a variable, and that over
the file. Secrets are variables only:

  LEDGE_ACCESS_KEY, LEDGE_SECRET_KEY  the root key (default: random, and kept)
  LEDGE_MASTER_KEY                    encrypts the key that secrets are stored under
  LEDGE_METRICS_TOKEN                 may read /metrics and nothing else

The first interrupt or SIGTERM lets transfers finish; a second exits at once.`,
		Example: `  ledge serve
  ledge serve --data /var/lib/ledge --drive /mnt/a --drive /mnt/b --drive /mnt/c
  ledge serve --listen :443 --domain example.com --tls-cert cert.pem --tls-key key.pem
  ledge serve --listen :443 --http-listen :80 --domain example.com --acme-email you@example.com
  ledge serve --config /etc/ledge/ledge.toml`,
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
		return fmt.Errorf("%w\nIs a server already running? --listen and --admin-listen choose other ports", err)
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

// warn says what is wrong with the store, and reports whether anything is.
func (a *app) warn(w io.Writer, info gateway.Info) bool {
	switch {
	case info.ReadOnly != "":
		fmt.Fprintln(w, "The store is READ-ONLY: too few drives are online for a safe write.")
	case info.Full != "":
		fmt.Fprintf(w, "The store is FULL, and serves only reads and deletes.\n%s\n", cell(info.Full))
	case len(info.Offline) > 0:
		fmt.Fprintf(w, "The store is DEGRADED. It reads and writes, but can lose at most %s.\n", count(info.ParityShards-len(info.Offline), "more drive"))
	default:
		return false
	}
	a.advise(w, info.Offline)
	return true
}

func (a *app) welcome(w io.Writer, info gateway.Info, dataDir string) {
	fmt.Fprintf(w, "ledge is ready.\n\n")
	fmt.Fprintf(w, "  S3\t%s\n  Sites\t%s\n  Scripts\t%s\n  Admin\t%s\n  Console\t%[4]s/\n", info.Endpoint, info.SiteURL, info.ScriptURL, info.AdminURL)
	fmt.Fprintf(w, "  Data\t%s\n  Drives\t%d", dataDir, info.Drives)
	if info.ReadOnly == "" {
		fmt.Fprintf(w, ", written as %d data + %d parity", info.DataShards, info.ParityShards)
	}
	fmt.Fprint(w, "\n\n")
	if a.warn(w, info) {
		return
	}
	switch {
	case info.ParityShards == 0:
		fmt.Fprint(w, "There is no parity: damage to a drive is detected, but cannot be repaired.\n\n")
	case info.SharedDisk:
		fmt.Fprint(w, "Drives share a disk. Folders on one disk guard against bit rot, not against\n"+
			"losing that disk. For that, give each --drive a disk of its own.\n\n")
	}
	fmt.Fprintf(w, `Next, in another terminal (with aws-cli 2.13 or later):

  eval "$(%s)"
  aws s3 mb s3://site && aws s3 sync FOLDER s3://site
  %s bucket public site
  aws s3 website s3://site --index-document index.html
  curl %s

`, a.commandLine("env"), quote(a.Args[0]), strings.Replace(info.SiteURL, "BUCKET", "site", 1))
}
