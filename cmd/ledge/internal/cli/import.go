package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/importer"
	"github.com/ledgestore/ledge/internal/s3client"
)

func (a *app) importCommand() *cobra.Command {
	var flags importFlags
	command := &cobra.Command{
		Use:   "import s3://SOURCE[/PREFIX] [BUCKET]",
		Short: "Copy a bucket from S3, MinIO or any other S3 service",
		Long: `Copy a bucket's objects, with their metadata and tags, into a bucket here: the one
named, or one of the same name. Each copy is verified. Run it again to resume, or
to pick up what has changed. What was written or deleted here is left alone.

The source's key is ` + sourceAccessKeyVar + ` and ` + sourceSecretKeyVar + `, or that
of --profile, or else whichever the AWS tools would use.`,
		Example: `  ledge import s3://photos --endpoint https://minio.example.com --profile old
  ledge import s3://photos --profile aws --on-demand
  ledge import stop photos`,
		Args: arguments(1, 2),
		RunE: func(c *cobra.Command, args []string) error {
			if err := flags.parse(args); err != nil {
				return err
			}
			return a.calling(func(ctx context.Context, client *adminapi.Client, _ []string) error {
				if flags.onDemand {
					return a.importOnDemand(ctx, client, flags)
				}
				return a.importAll(ctx, client, flags)
			})(c, args)
		},
	}
	f := command.Flags()
	f.StringVar(&flags.source.Endpoint, "endpoint", "", "the source's `URL`, as the server reaches it (default: as the AWS tools have it, or Amazon's)")
	f.StringVar(&flags.source.Region, "region", "", "the source's `region` (default: as the AWS tools have it, or as the source says)")
	f.StringVar(&flags.chain.Profile, "profile", "", "take the source's key from this AWS `profile`")
	f.BoolVar(&flags.chain.Anonymous, "anonymous", false, "read a public source without a key")
	f.BoolVar(&flags.source.VirtualHost, "virtual-host", false, "put the bucket in the endpoint's host name, not in the path")
	f.StringVar(&flags.caBundle, "ca-bundle", "", "also trust the certificates in this PEM `file` (default: AWS_CA_BUNDLE)")
	f.BoolVar(&flags.onDemand, "on-demand", false, "copy nothing now, and each object when it is first asked for")
	f.IntVar(&flags.parallel, "parallel", importer.DefaultParallel, "the `number` of objects to copy at once")
	f.BoolVar(&flags.ignoreETags, "ignore-etags", false, "do not verify against ETags, for a source whose ETags are not MD5s")
	command.AddCommand(a.listImports(), a.stopImport())
	return command
}

func (a *app) importOnDemand(ctx context.Context, client *adminapi.Client, flags importFlags) error {
	request, err := a.importRequest(ctx, client, flags)
	if err != nil {
		return err
	}
	result, err := client.ImportOnDemand(ctx, flags.bucket, request)
	if err != nil {
		return a.explainRefusal(err, request)
	}
	if request.Source.SessionToken != "" {
		a.note("The source's key is temporary. Misses will fail once it expires, until you run this again.")
	}
	return a.report(result, func(w io.Writer) {
		fmt.Fprintf(w, "%s now fetches what it lacks from %s.\n", result.Bucket, s3client.Location(*result.OnDemand))
		fmt.Fprintln(w, "Listings show only what has been fetched. Run this without --on-demand to copy the rest.")
	})
}

func (a *app) importAll(ctx context.Context, client *adminapi.Client, flags importFlags) error {
	ctx, stop := untilSignal(ctx)
	defer stop()
	var earlier adminapi.ImportProgress
	for {
		request, err := a.importRequest(ctx, client, flags)
		if err != nil {
			return err
		}
		bar := a.newProgress()
		p, err := client.RunImport(ctx, flags.bucket, request, func(p adminapi.ImportProgress) { bar.show("importing", p.DoneBytes, p.TotalBytes) })
		bar.clear()
		if ctx.Err() != nil {
			return errors.New("the import was interrupted: run it again to resume")
		}
		if err != nil {
			return a.explainRefusal(err, request)
		}
		// A temporary key that ran out is renewed, for as long as that gets further.
		expired := !request.Source.Expires.IsZero() && time.Now().After(request.Source.Expires)
		again := expired && p.Copied > 0 && (p.Failed > 0 || p.Error != "")
		p.Copied, p.CopiedBytes, p.SizeOnly = p.Copied+earlier.Copied, p.CopiedBytes+earlier.CopiedBytes, p.SizeOnly+earlier.SizeOnly
		p.Present, p.TagsRefused = max(0, p.Present-earlier.Copied), p.TagsRefused || earlier.TagsRefused
		if earlier = p; !again {
			if p.Error == "" && p.Copied+p.Present+p.Kept+p.Deleted+p.Vanished+p.Failed == 0 {
				a.note("The source lists no objects there. Check the bucket and the prefix.")
			}
			return a.reportImport(flags.bucket, p)
		}
	}
}

func (a *app) reportImport(bucket string, p adminapi.ImportProgress) error {
	err := a.report(p, func(w io.Writer) {
		fmt.Fprintf(w, "Copied %s (%s) into %s.\n", count(p.Copied, "object"), size(p.CopiedBytes), bucket)
		for _, row := range []struct {
			n    int
			what string
		}{
			{p.SizeOnly, "of them verified by size alone: the source gave no usable ETag or checksum"},
			{p.Present, "already here"},
			{p.Kept, "written here, and kept"},
			{p.Deleted, "deleted here, and left out"},
			{p.Vanished, "deleted at the source meanwhile"},
			{p.Failed, "failed"},
		} {
			if row.n > 0 {
				fmt.Fprintf(w, "  %d\t%s\n", row.n, row.what)
			}
		}
		if p.TagsRefused {
			fmt.Fprintln(w, "The source refused s3:GetObjectTagging, so copies lack any tags that they have there.")
		}
		for _, failure := range p.Failures {
			fmt.Fprintf(w, "%s: %s\n", cell(failure.Key), cell(failure.Cause))
		}
	})
	switch {
	case p.Error != "":
		return fmt.Errorf("the import stopped early: %s\nRun it again to resume", p.Error)
	case p.Failed > 0:
		return fmt.Errorf("%s could not be copied: run the import again to retry", count(p.Failed, "object"))
	}
	return err
}
