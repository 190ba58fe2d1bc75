package cli

import (
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

const (
	minScriptMemory = 256 << 20 // room for one script at its own limit
	letsEncrypt     = "https://acme-v02.api.letsencrypt.org/directory"
	metricsTokenVar = "LEDGE_METRICS_TOKEN" //nolint:gosec // a name, not a secret
)

// complete fills in what the command line of serve left out, and checks it.
func (a *app) complete(f *serveFlags, flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if err == nil && !flag.Changed && flag.Name != "help" {
			err = a.setFromEnvironment(flags, flag)
		}
	})
	if err == nil && f.configFile != "" {
		err = setFromFile(flags, f.configFile)
	}
	switch {
	case err != nil:
		return err
	case f.parity < 0:
		return misuseError("--parity cannot be negative")
	case f.Listen == "" || f.AdminListen == "" || f.Domain == "":
		return misuseError("--listen and --admin-listen take HOST:PORT, and --domain a name: none can be empty")
	case slices.Contains(f.Drives, ""):
		return misuseError("--drive cannot be empty")
	case (f.TLSCert == "") != (f.TLSKey == ""):
		return misuseError("--tls-cert and --tls-key go together")
	case f.ACMEEmail == "" && (f.ACMEDirectory != "" || f.ACMERoots != ""):
		return misuseError("--acme-directory and --acme-roots need --acme-email")
	case f.HTTPListen != "" && f.TLSCert == "" && f.ACMEEmail == "":
		return misuseError("--http-listen redirects to HTTPS, so it needs --tls-cert or --acme-email")
	}
	if f.ACMEEmail != "" && f.ACMEDirectory == "" {
		f.ACMEDirectory = letsEncrypt
	}
	if flags.Changed("parity") {
		f.Parity = &f.parity
	}
	memory, err := humanize.ParseBytes(f.scriptMemory)
	if f.ScriptMemory = int64(memory); err != nil || f.ScriptMemory < minScriptMemory {
		return misuseError(fmt.Sprintf("--script-memory must be a size such as 4GiB, and at least %s, not %q", size(minScriptMemory), f.scriptMemory))
	}
	f.AccessKey, f.SecretKey, f.MasterKey = a.Getenv(accessKeyVar), a.Getenv(secretKeyVar), a.Getenv(masterKeyVar)
	f.MetricsToken, f.ClusterSecret = a.Getenv(metricsTokenVar), a.Getenv(clusterSecretVar)
	if (f.AccessKey == "") != (f.SecretKey == "") {
		return misuseError(fmt.Sprintf("set both %s and %s, or neither", accessKeyVar, secretKeyVar))
	}
	if err := f.completeCluster(); err != nil {
		return err
	}
	if f.DataDir, err = a.dataDir(); err != nil {
		return err
	}
	f.Log, err = newLogger(a.Stderr, f.logLevel, f.logFormat)
	return err
}

// setFromEnvironment gives --flag-name the value of LEDGE_FLAG_NAME, if it has one.
func (a *app) setFromEnvironment(flags *pflag.FlagSet, flag *pflag.Flag) error {
	name := variableOf(flag.Name)
	values := []string{a.Getenv(name)}
	if _, repeats := flag.Value.(pflag.SliceValue); repeats {
		values = strings.Split(values[0], ",")
	}
	for _, value := range values {
		if value = strings.TrimSpace(value); value == "" {
			continue
		}
		if err := flags.Set(flag.Name, value); err != nil {
			return misuseError(fmt.Sprintf("%s: %v", name, err))
		}
	}
	return nil
}

func variableOf(flag string) string {
	return "LEDGE_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

func newLogger(w io.Writer, levelName, format string) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(levelName)) != nil {
		return nil, misuseError(fmt.Sprintf("--log-level must be debug, info, warn or error, not %q", levelName))
	}
	options := &slog.HandlerOptions{Level: level}
	switch format {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, misuseError(fmt.Sprintf("--log-format must be text or json, not %q", format))
}
