package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/kvjson"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

const (
	importBatchBytes = 8 << 20

	// leastLifeSeconds is what an imported pair is given if it has less to live,
	// so that it is still valid when it reaches the server.
	leastLifeSeconds = 2 * namespace.MinTTLSeconds
)

// imported is the outcome of an import.
type imported struct {
	Stored  int `json:"stored"`
	Expired int `json:"expired"`
}

func (a *app) importPairs() *cobra.Command {
	return &cobra.Command{
		Use:   "import NS FILE",
		Short: "Store the pairs in a file of wrangler's bulk JSON",
		Long: `Store the pairs in a JSON file, or in standard input if FILE is -:

  [{"key": "a", "value": "text", "expiration_ttl": 3600, "metadata": {"n": 1}},
   {"key": "b", "value": "AAEC", "base64": true, "expiration": 2000000000}]

The file may be of any size. All of it is checked before anything is stored.
Pairs whose expiration has passed are left out.`,
		Args: arguments(2, 2),
		RunE: a.calling(func(ctx context.Context, client *adminapi.Client, args []string) error {
			file, err := a.checkedPairs(args[1])
			if err != nil {
				return fmt.Errorf("%w\nNothing was imported", err)
			}
			defer file.Close()
			done, err := sendPairs(ctx, client, args[0], file)
			if err != nil && done.Stored > 0 {
				return fmt.Errorf("%w\n%s had been stored; importing again is safe", err, count(done.Stored, "pair"))
			}
			if err != nil {
				return err
			}
			return a.report(done, func(w io.Writer) {
				fmt.Fprintf(w, "Imported %s.\n", count(done.Stored, "pair"))
				if done.Expired > 0 {
					fmt.Fprintf(w, "Left out %s that had expired.\n", count(done.Expired, "pair"))
				}
			})
		}),
	}
}

// checkedPairs checks a whole file, and returns it to be read again.
func (a *app) checkedPairs(path string) (*os.File, error) {
	file, err := a.rereadable(path)
	if err != nil {
		return nil, err
	}
	if err = checkPairs(file); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return file, nil
}

func checkPairs(file io.Reader) error {
	n := 0
	for p, err := range kvjson.Pairs(file, kvjson.RefuseUnknown) {
		if n++; err != nil {
			return err
		}
		now := time.Now().Unix()
		revive(&p, now)
		if err := p.Check(now); err != nil {
			return fmt.Errorf("item %d: %w", n, err)
		}
	}
	return nil
}

// revive lengthens a life that is too short to store, and reports whether any was left.
func revive(p *namespace.Pair, now int64) bool {
	if p.TTL != 0 || p.Expiration == 0 {
		return true
	}
	alive := p.Expiration > now
	p.Expiration = max(p.Expiration, now+leastLifeSeconds)
	return alive
}

func sendPairs(ctx context.Context, client *adminapi.Client, name string, file io.Reader) (done imported, _ error) {
	var batch kvjson.Array
	send := func() error {
		batch.End()
		err := client.PutPairs(ctx, name, batch.Bytes())
		if err == nil {
			done.Stored += batch.Pairs
		}
		batch = kvjson.Array{}
		return err
	}
	for p, err := range kvjson.Pairs(file, kvjson.RefuseUnknown) {
		switch {
		case err != nil:
		case revive(&p, time.Now().Unix()):
			err = batch.Add(p)
		default:
			done.Expired++
		}
		if err == nil && (batch.Pairs == namespace.MaxBulkWrites || batch.Len() > importBatchBytes) {
			err = send()
		}
		if err != nil {
			return done, err
		}
	}
	err := send()
	return done, err
}
