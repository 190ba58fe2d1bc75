package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/importer"
	"github.com/ledgestore/ledge/internal/s3client"
)

// The source's key has variables of its own, since `ledge env` takes over AWS's.
const (
	sourceAccessKeyVar = "LEDGE_SOURCE_ACCESS_KEY"
	sourceSecretKeyVar = "LEDGE_SOURCE_SECRET_KEY"    //nolint:gosec // a variable's name
	sourceTokenVar     = "LEDGE_SOURCE_SESSION_TOKEN" //nolint:gosec // a variable's name
)

// importFlags is the command line of an import.
type importFlags struct {
	source      s3client.Location
	chain       s3client.Chain
	bucket      string
	caBundle    string
	parallel    int
	onDemand    bool
	ignoreETags bool
}

func (f *importFlags) parse(args []string) error {
	path, ok := strings.CutPrefix(args[0], "s3://")
	if !ok {
		return misuseError(fmt.Sprintf("the source must be s3://BUCKET or s3://BUCKET/PREFIX, not %q", args[0]))
	}
	f.source.Bucket, f.source.Prefix, _ = strings.Cut(path, "/")
	if f.bucket = f.source.Bucket; len(args) > 1 {
		f.bucket = bucketName(args[1])
	}
	switch err := f.source.Check(); {
	case err != nil:
		return misuseError(err.Error())
	case f.parallel < 1 || f.parallel > importer.MaxParallel:
		return misuseError(fmt.Sprintf("--parallel must be from 1 to %d", importer.MaxParallel))
	case f.chain.Anonymous && f.chain.Profile != "":
		return misuseError("give --anonymous or --profile, not both")
	}
	return nil
}

// importRequest finds the source's key here, where the user's AWS settings are.
func (a *app) importRequest(ctx context.Context, client *adminapi.Client, f importFlags) (r adminapi.ImportRequest, err error) {
	server, err := client.Server(ctx)
	if err != nil {
		return r, err
	}
	f.chain.NotEndpoint = server.Endpoint
	if !f.chain.Anonymous && f.chain.Profile == "" {
		f.source.AccessKey, f.source.SecretKey, f.source.SessionToken = a.Getenv(sourceAccessKeyVar), a.Getenv(sourceSecretKeyVar), a.Getenv(sourceTokenVar)
	}
	if path := cmp.Or(f.caBundle, a.Getenv("AWS_CA_BUNDLE")); path != "" {
		switch pem, err := os.ReadFile(path); {
		case err != nil:
			return r, fmt.Errorf("read the CA bundle: %w", err)
		case len(pem) <= importer.MaxCABundleBytes:
			f.source.CABundle = string(pem)
		case f.caBundle != "":
			return r, fmt.Errorf("%s is over the limit of %s: give only the source's own authority", path, size(importer.MaxCABundleBytes))
		case !strings.HasPrefix(f.source.Endpoint, "http://"):
			a.note("AWS_CA_BUNDLE is too large to send, so the server's own roots are trusted. See --ca-bundle.")
		}
	}
	source, err := s3client.Resolve(ctx, f.source, f.chain)
	if err != nil {
		return r, fmt.Errorf("%w\n%s", err, sourceKeyHint)
	}
	return adminapi.ImportRequest{Source: adminapi.ImportSource(source), IgnoreETags: f.ignoreETags, Parallel: f.parallel}, nil
}

const (
	ownKeyTried   = "The key that was tried is ledge's own, as `ledge env` exports it."
	sourceKeyHint = "Give the source's key in " + sourceAccessKeyVar + " and " + sourceSecretKeyVar + ", or use --profile or --anonymous"
)

// explainRefusal points out the likeliest reason for a source to turn us away.
func (a *app) explainRefusal(err error, r adminapi.ImportRequest) error {
	refusal, ok := errors.AsType[*adminapi.Error](err)
	if target, _ := a.target(); ok && refusal.Status == http.StatusFailedDependency && r.Source.AccessKey == target.AccessKey {
		return fmt.Errorf("%w\n%s\n%s", err, ownKeyTried, sourceKeyHint)
	}
	return err
}
