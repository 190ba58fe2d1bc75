package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ledgestore/ledge/internal/backup/place"
	"github.com/ledgestore/ledge/internal/backup/vault"
	"github.com/ledgestore/ledge/internal/s3client"
)

const (
	passphraseVar      = "LEDGE_BACKUP_PASSPHRASE" //nolint:gosec // a variable's name
	backupAccessKeyVar = "LEDGE_BACKUP_ACCESS_KEY"
	backupSecretKeyVar = "LEDGE_BACKUP_SECRET_KEY" //nolint:gosec // a variable's name

	backupKeyHint = "Give the bucket's key in " + backupAccessKeyVar + " and " + backupSecretKeyVar + ", or use --profile"

	vaultHelp = `

DEST is a folder on this machine, or s3://BUCKET/PREFIX. Its passphrase comes from
--passphrase-file, LEDGE_BACKUP_PASSPHRASE or else LEDGE_MASTER_KEY. Without the
passphrase nothing can be restored.

A bucket's key comes from LEDGE_BACKUP_ACCESS_KEY and LEDGE_BACKUP_SECRET_KEY, or
else from where the AWS tools look.`
)

// vaultFlags says how to reach and open a destination of backups.
type vaultFlags struct {
	passphraseFile string
	location       s3client.Location
	profile        string
	caFile         string
	notEndpoint    string // the store's own, which `ledge env` makes the AWS tools' default
}

func (f *vaultFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.passphraseFile, "passphrase-file", "", "read the passphrase from this `file`")
	flags.StringVar(&f.location.Endpoint, "endpoint", "", "the S3 service's `URL` (default: the AWS tools', or Amazon's)")
	flags.StringVar(&f.location.Region, "region", "", "the bucket's `region` (default: the AWS tools', or what the service says)")
	flags.StringVar(&f.profile, "profile", "", "take the bucket's key from this AWS `profile`")
	flags.StringVar(&f.caFile, "ca-bundle", "", "also trust the certificates in this PEM `file` (default: AWS_CA_BUNDLE)")
	flags.BoolVar(&f.location.VirtualHost, "virtual-host", false, "put the bucket in the endpoint's host name, not its path")
}

// withVault opens dest and runs use. A signal ends use's context, so that it can give up its lock.
func (a *app) withVault(ctx context.Context, f vaultFlags, dest string,
	open func(context.Context, place.Place, string) (*vault.Vault, error), use func(context.Context, *vault.Vault) error,
) error {
	passphrase, err := a.passphrase(f.passphraseFile)
	if err != nil {
		return err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	context.AfterFunc(ctx, stop) // a second one kills

	p, err := a.openPlace(ctx, f, dest)
	if err != nil {
		return err
	}
	if bucket, ok := p.(*place.Bucket); ok {
		defer bucket.Close()
	}
	v, err := open(ctx, p, passphrase)
	if err != nil {
		return err
	}
	return use(ctx, v)
}

func (a *app) passphrase(file string) (passphrase string, _ error) {
	if passphrase = cmp.Or(a.Getenv(passphraseVar), a.Getenv(masterKeyVar)); file != "" {
		source, err := os.Open(file)
		if err != nil {
			return "", err
		}
		defer source.Close()
		if passphrase, err = readSecretText(source); err != nil {
			return "", fmt.Errorf("%s: %w", file, err)
		}
		passphrase = strings.TrimRight(passphrase, "\r\n")
	}
	if passphrase == "" {
		return "", misuseError("backups are encrypted: give a passphrase in " + passphraseVar + ", or in a file with --passphrase-file")
	}
	return passphrase, nil
}

func (a *app) openPlace(ctx context.Context, f vaultFlags, dest string) (_ place.Place, err error) {
	at := f.location
	path, remote := strings.CutPrefix(dest, "s3://")
	switch {
	case !remote && strings.Contains(dest, "://"):
		return nil, misuseError(fmt.Sprintf("backups are kept in a folder or at s3://BUCKET/PREFIX, not at %q", dest))
	case !remote && at.Endpoint != "":
		return nil, misuseError(fmt.Sprintf("--endpoint is for s3://BUCKET/PREFIX, and %q is a folder", dest))
	case !remote:
		dir, err := filepath.Abs(dest)
		return place.Folder(dir), err
	}
	at.Bucket, at.Prefix, _ = strings.Cut(path, "/")
	at.AccessKey, at.SecretKey = a.Getenv(backupAccessKeyVar), a.Getenv(backupSecretKeyVar)
	if file := cmp.Or(f.caFile, a.Getenv("AWS_CA_BUNDLE")); file != "" {
		bundle, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		at.CABundle = string(bundle)
	}
	if at, err = s3client.Resolve(ctx, at, s3client.Chain{Profile: f.profile}); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, backupKeyHint)
	}
	if sameService(at.Endpoint, f.notEndpoint) {
		return nil, errors.New(at.Endpoint + " is this store, which would hold its own backup: name another service with --endpoint")
	}
	bucket, err := place.OpenBucket(ctx, at)
	if target, _ := a.target(); err != nil && at.AccessKey == target.AccessKey {
		err = fmt.Errorf("%w\n%s\n%s", err, ownKeyTried, backupKeyHint)
	}
	return bucket, err
}

// sameService compares two endpoints, and takes this machine's usual names as one.
func sameService(a, b string) bool {
	address := func(endpoint string) string {
		u, err := url.Parse(strings.ToLower(endpoint))
		if err != nil || u.Host == "" {
			return ""
		}
		host := u.Hostname()
		if slices.Contains([]string{"127.0.0.1", "::1", "0.0.0.0", "::"}, host) {
			host = "localhost"
		}
		return net.JoinHostPort(host, cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
	}
	return address(a) != "" && address(a) == address(b)
}

// cause returns why ctx ended, since that explains whatever failed after it.
func cause(ctx context.Context, err error) error { return cmp.Or(context.Cause(ctx), err) }
