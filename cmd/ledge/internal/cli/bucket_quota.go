package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

const noQuota = "none"

func (a *app) quota() *cobra.Command {
	var bytes, objects string
	command := &cobra.Command{
		Use:     "quota BUCKET",
		Short:   "Show or limit the bytes and objects that a bucket may hold",
		Example: "  ledge bucket quota site\n  ledge bucket quota site --bytes 10GiB --objects 100000\n  ledge bucket quota site --bytes none",
		Args:    arguments(1, 1),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) (err error) {
			var change adminapi.QuotaChange
			if change.MaxBytes, err = parseLimit("--bytes", bytes, humanize.ParseBytes); err != nil {
				return err
			}
			if change.MaxObjects, err = parseLimit("--objects", objects, parseCount); err != nil {
				return err
			}
			var q adminapi.Quota
			if change == (adminapi.QuotaChange{}) {
				q, err = client.Quota(ctx, bucketName(args[0]))
			} else {
				q, err = client.SetQuota(ctx, bucketName(args[0]), change)
			}
			if err != nil {
				return err
			}
			return a.report(q, func(w io.Writer) { describeQuota(w, q) })
		}),
	}
	command.Flags().StringVar(&bytes, "bytes", "", "the most it may store, as a `size` such as 500MB or 10GiB, or none")
	command.Flags().StringVar(&objects, "objects", "", "the greatest `number` of objects and versions, or none")
	return command
}

func parseCount(text string) (uint64, error) { return strconv.ParseUint(text, 10, 63) }

// parseLimit returns nil for a flag that was not given. It refuses 0, which
// could mean either nothing at all or no limit.
func parseLimit(flag, text string, parse func(string) (uint64, error)) (*int64, error) {
	switch text {
	case "":
		return nil, nil
	case noQuota:
		return new(int64), nil
	}
	n, err := parse(text)
	if limit := int64(n); err == nil && limit > 0 {
		return &limit, nil
	}
	return nil, misuseError(fmt.Sprintf("%s must be an amount above zero, or %s, not %q", flag, noQuota, text))
}

func describeQuota(w io.Writer, q adminapi.Quota) {
	bytes, objects := noQuota, noQuota
	if q.MaxBytes > 0 {
		bytes = size(q.MaxBytes)
	}
	if q.MaxObjects > 0 {
		objects = strconv.FormatInt(q.MaxObjects, 10)
	}
	fmt.Fprintf(w, "%s\tHOLDS\tQUOTA\nbytes\t%s\t%s\nobjects\t%d\t%s\n", q.Bucket, size(q.StoredBytes), bytes, q.Objects, objects)
}
