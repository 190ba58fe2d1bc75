package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/wrangler"
	"github.com/ledgestore/ledge/internal/adminapi"
)

const assetBatchBytes = 8 << 20 // a larger file travels alone

// uploadAssets sends the files of a folder that the server lacks, or all of them.
func (a *app) uploadAssets(ctx context.Context, client *adminapi.Client, name string, folder *wrangler.Assets, all bool) (*functions.DraftAssets, error) {
	if err := folder.Scan(); err != nil {
		return nil, err
	}
	for _, warning := range folder.Warnings {
		fmt.Fprintln(a.Stderr, "ledge:", printable(warning))
	}
	upload, err := client.BeginAssets(ctx, name, folder.Manifest)
	if err != nil {
		return nil, err
	}
	paths := map[string]string{}
	for path, file := range folder.Manifest {
		paths[file.Hash] = path
	}
	if all {
		upload.Missing = slices.Collect(maps.Keys(paths))
	}
	for missing := upload.Missing; len(missing) > 0; {
		batch, err := readBatch(folder, paths, missing)
		if err == nil {
			err = client.PutAssets(ctx, name, upload.ID, batch)
		}
		if err != nil {
			return nil, err
		}
		missing = missing[len(batch):]
	}
	if !a.json {
		fmt.Fprintf(a.Stdout, "Uploaded %d of %s.\n", len(upload.Missing), count(len(folder.Manifest), "asset"))
	}
	return &functions.DraftAssets{Upload: upload.ID, AssetRules: folder.Rules}, nil
}

// readBatch reads the files of as many of the first hashes as one request should carry.
func readBatch(folder *wrangler.Assets, paths map[string]string, hashes []string) (batch []adminapi.AssetFile, err error) {
	var total int64
	for _, hash := range hashes[:min(len(hashes), adminapi.MaxAssetBatch)] {
		if total += folder.Manifest[paths[hash]].Size; total > assetBatchBytes && len(batch) > 0 {
			break
		}
		file := adminapi.AssetFile{Hash: hash}
		if file.Content, file.Type, err = folder.Read(paths[hash]); err != nil {
			return nil, err
		}
		batch = append(batch, file)
	}
	return batch, nil
}
