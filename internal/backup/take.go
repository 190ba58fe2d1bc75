package backup

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/backup/feed"
	"github.com/ledgestore/ledge/internal/backup/vault"
)

// TakeOptions adjusts a backup.
type TakeOptions struct {
	Full     bool // copy and write everything, whatever the vault has
	Progress Progress
}

// taking is a backup on its way from a feed to a vault.
type taking struct {
	TakeOptions
	manifest
	feed   *feed.Reader
	out    *vault.Writer
	parent *parent
	done   int64
}

// Take writes a backup of the store whose feed is conn.
func Take(ctx context.Context, v *vault.Vault, conn io.ReadWriter, options TakeOptions) (Summary, error) {
	lock, err := vault.Acquire(ctx, v.Place, vault.Backup)
	if err != nil {
		return Summary{}, err
	}
	defer lock.Release()

	t := &taking{TakeOptions: options}
	if err := t.begin(ctx, v, conn); err != nil {
		return Summary{}, err
	}
	defer t.parent.stop()
	if err = t.copyRecords(); err == nil {
		err = t.copyBlobs()
	}
	written, failed := t.out.Wait()
	if err := cmp.Or(err, failed, lock.Check()); err != nil {
		return Summary{}, err
	}
	t.Written = written
	data, err := json.Marshal(t.manifest)
	if err == nil {
		_, err = v.Put(ctx, manifestFile(t.ID), data)
	}
	return t.Summary, err
}

func (t *taking) begin(ctx context.Context, v *vault.Vault, conn io.ReadWriter) (err error) {
	if t.feed, err = feed.NewReader(conn); err != nil {
		return err
	}
	header := t.feed.Header
	if !idPattern().MatchString(header.ID) {
		return fmt.Errorf("the server named the backup %q, which this ledge does not understand", header.ID)
	}
	if t.out, err = v.NewWriter(ctx, t.Full); err != nil {
		return err
	}
	if t.Full {
		header.Lineage = nil
	}
	if t.parent, err = openParent(ctx, v, header.Lineage); err != nil {
		return err
	}
	t.Summary, t.Keys = Summary{ID: header.ID, Store: header.Store, Taken: header.Taken, Parent: t.parent.id}, header.Keys
	return nil
}

func (t *taking) copyRecords() (err error) {
	table := tableWriter{out: t.out}
	if t.Bytes, err = t.feed.Records(table.add); err == nil {
		err = table.flush()
	}
	t.RecordTable, t.Records = table.chunks, table.pairs
	return err
}

func (t *taking) copyBlobs() error {
	p := &packer{out: t.out, table: tableWriter{out: t.out}}
	for {
		page, err := t.feed.Offer()
		if err != nil {
			return err
		}
		if len(page) == 0 {
			break
		}
		if err := t.copyPage(p, page); err != nil {
			return err
		}
	}
	err := p.flush()
	if err == nil {
		err = p.table.flush()
	}
	t.BlobTable, t.Blobs = p.table.chunks, p.table.pairs
	return err
}

func (t *taking) copyPage(p *packer, page []blobstore.Blob) error {
	entries, wanted := make([]entry, len(page)), make([]bool, len(page))
	for i, b := range page {
		spans, err := t.parent.find(b, t.out.Has)
		if err != nil {
			return err
		}
		entries[i], wanted[i] = entry{b, spans}, spans == nil
	}
	err := t.feed.Accept(wanted)
	for i := 0; i < len(entries) && err == nil; i++ {
		if wanted[i] {
			err = p.add(entries[i], t)
		} else {
			t.advance(entries[i].Size)
			err = p.keep(entries[i])
		}
	}
	return err
}

// Read gives the bytes of the wanted blobs, and counts them as done.
func (t *taking) Read(p []byte) (int, error) {
	n, err := t.feed.Read(p)
	t.advance(int64(n))
	return n, err
}

func (t *taking) advance(n int64) {
	t.done += n
	t.Progress.report(t.done, t.Bytes)
}
