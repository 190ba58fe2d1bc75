package d1

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
)

// BeginUpload returns the name of an empty file, for Upload and then Import.
func (s *Session) BeginUpload(ctx context.Context) (name string, _ error) {
	if s.readOnly {
		return "", errReadOnly
	}
	f, err := s.store.newFile(ctx, s.Database)
	if err != nil {
		return "", err
	}
	f.Upload, f.Waiting = true, true
	return f.name, s.store.save(ctx, new(kvstore.Txn), f)
}

// Upload fills a file, once. Its size may be web.UnknownLength.
func (s *Store) Upload(ctx context.Context, name string, content io.Reader, size int64) error {
	f, err := s.file(ctx, name)
	if err != nil {
		return err
	}
	if !f.Waiting {
		return ErrNoFile
	}
	return s.fill(ctx, f, content, size)
}

// Import begins to run an uploaded file as one transaction, and frees the file
// afterwards. It returns an id for Await.
func (s *Session) Import(ctx context.Context, name string) (id string, _ error) {
	if s.readOnly {
		return "", errReadOnly
	}
	f, err := s.store.file(ctx, name)
	if err != nil {
		return "", err
	}
	if !f.Upload || f.Waiting || !strings.HasPrefix(name, filesOf(s.Database)) {
		return "", ErrNoFile
	}
	return s.store.transfers.start(s.Namespace, name, func(ctx context.Context, id string) (Progress, error) {
		f, err := s.store.reserve(ctx, f, id)
		if err != nil {
			return Progress{}, err
		}
		if f.Import != "" && f.Import != id {
			return s.follow(ctx, f.Import)
		}
		body, err := s.store.open(ctx, f)
		if err != nil {
			return Progress{}, err
		}
		body = host.Guard(body)
		defer body.Close() // as the object does, unless the call never reaches it
		summary, err := readAnswer(s.store.call(ctx, s.Database, limits.DumpCPU, request(wire.D1Import, body, f.Size)))
		if err := s.store.free(ctx, f); err != nil {
			s.store.cfg.Log.Warn("an imported file will be freed only when it expires", "database", s.Name, "error", err)
		}
		return Progress{Imported: summary}, err
	})
}

// reserve names the one transfer that may import a file, unless another has been
// named: a client may repeat its request to another node.
func (s *Store) reserve(ctx context.Context, f file, id string) (file, error) {
	if s.cfg.Cluster == nil || f.Import != "" {
		return f, nil
	}
	f.Import = id
	if err := s.save(ctx, new(kvstore.Txn), f); err != nil && !errors.Is(err, ErrNoFile) {
		return f, err
	}
	return s.file(ctx, f.name)
}

// follow returns the outcome of another transfer.
func (s *Session) follow(ctx context.Context, id string) (progress Progress, err error) {
	for !progress.Done && err == nil {
		progress, err = s.Await(ctx, id)
	}
	return progress, err
}

// Export begins to write the database, as it is at one moment, to a file of SQL.
// It returns an id for Await.
func (s *Session) Export(ctx context.Context, options DumpOptions) (id string, _ error) {
	r, err := jsonRequest(wire.D1Export, options)
	if err != nil {
		return "", err
	}
	f, err := s.store.newFile(ctx, s.Database)
	if err != nil {
		return "", err
	}
	return s.store.transfers.start(s.Namespace, f.name, func(ctx context.Context, _ string) (Progress, error) {
		response, err := s.store.call(ctx, s.Database, limits.DumpCPU, r)
		if err != nil {
			return Progress{}, err
		}
		defer response.Body.Close()
		return Progress{File: f.name}, s.store.fill(ctx, f, response.Body, web.UnknownLength)
	})
}

// Download returns the file that an export wrote, and its size.
func (s *Store) Download(ctx context.Context, name string) (io.ReadCloser, int64, error) {
	f, err := s.file(ctx, name)
	if err != nil {
		return nil, 0, err
	}
	if f.Upload {
		return nil, 0, ErrNoFile
	}
	body, err := s.open(ctx, f)
	return body, f.Size, err
}

// Discard frees a file before it expires.
func (s *Store) Discard(ctx context.Context, name string) error {
	f, err := s.file(ctx, name)
	if err != nil {
		return err
	}
	return s.free(ctx, f)
}
