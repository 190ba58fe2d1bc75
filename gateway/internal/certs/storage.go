package certs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strings"

	"github.com/caddyserver/certmagic"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/kvstore"
)

// storage is certmagic's tree of files, each sealed in a record under its path.
type storage struct {
	locks
	secrets *secret.Box
	log     *slog.Logger
}

func newStorage(meta *kvstore.Store, secrets *secret.Box, log *slog.Logger) *storage {
	return &storage{locks: locks{meta: meta}, secrets: secrets, log: log}
}

func (s *storage) Store(ctx context.Context, path string, value []byte) error {
	key := keyspace.Certificate + path
	var txn kvstore.Txn
	txn.Put(key, s.secrets.Seal(value, key))
	err := s.meta.Commit(ctx, &txn)
	if err != nil && ctx.Err() == nil {
		s.log.Warn("cannot store TLS certificates", "error", err)
	}
	return err
}

func (s *storage) Load(ctx context.Context, path string) ([]byte, error) {
	entry, err := s.meta.Get(ctx, keyspace.Certificate+path)
	if errors.Is(err, kvstore.ErrNotFound) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return s.secrets.Unseal(entry.Value, keyspace.Certificate+path)
}

func (s *storage) Delete(ctx context.Context, path string) error {
	files, err := s.under(ctx, path)
	if err != nil {
		return err
	}
	var txn kvstore.Txn
	for _, file := range append(files, path) {
		txn.Delete(keyspace.Certificate + file)
	}
	return s.meta.Commit(ctx, &txn)
}

func (s *storage) Exists(ctx context.Context, path string) bool {
	_, err := s.Stat(ctx, path)
	return err == nil
}

func (s *storage) Stat(ctx context.Context, path string) (certmagic.KeyInfo, error) {
	value, err := s.Load(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = s.List(ctx, path, false)
		return certmagic.KeyInfo{Key: path}, err
	}
	return certmagic.KeyInfo{Key: path, Size: int64(len(value)), IsTerminal: true}, err
}

func (s *storage) List(ctx context.Context, folder string, recursive bool) ([]string, error) {
	paths, err := s.under(ctx, folder)
	switch {
	case err != nil:
		return nil, err
	case len(paths) == 0:
		return nil, fmt.Errorf("list %s: %w", folder, fs.ErrNotExist)
	case recursive:
		return paths, nil
	}
	for i, path := range paths {
		child, _, _ := strings.Cut(path[len(folder)+1:], "/")
		paths[i] = folder + "/" + child
	}
	return slices.Compact(paths), nil
}

// under returns the files at any depth in a folder.
func (s *storage) under(ctx context.Context, folder string) (paths []string, err error) {
	err = s.meta.Each(ctx, keyspace.Certificate+folder+"/", func(e kvstore.Entry) error {
		paths = append(paths, strings.TrimPrefix(e.Key, keyspace.Certificate))
		return nil
	})
	return paths, err
}
