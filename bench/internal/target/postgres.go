package target

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

const nobody = 65534

// postgres is a PostgreSQL with default settings, and so with every commit synced.
type postgres struct {
	*Daemon
	url url.URL
}

func startPostgres(ctx context.Context) (*postgres, error) {
	server, err := NewDaemon()
	if err != nil {
		return nil, err
	}
	p := &postgres{Daemon: server}
	if err := p.start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("start PostgreSQL: %w", err), server.Close())
	}
	return p, nil
}

func (p *postgres) start(ctx context.Context) error {
	folder, err := postgresFolder()
	if err != nil {
		return err
	}
	ports, err := FreePorts(1)
	if err != nil {
		return err
	}
	password := rand.Text()
	p.url = url.URL{Scheme: "postgres", User: url.UserPassword("postgres", password), Host: "127.0.0.1:" + ports[0], Path: "/postgres"}
	if err = p.Write("password", password); err == nil && os.Geteuid() == 0 { // PostgreSQL refuses root
		p.user = &syscall.Credential{Uid: nobody, Gid: nobody}
		err = errors.Join(os.Chown(p.dir, nobody, nobody), os.Chown(p.Path("password"), nobody, nobody))
	}
	if err != nil {
		return err
	}
	initdb := exec.CommandContext(ctx, filepath.Join(folder, "initdb"), "--pgdata", p.Data(), "--username", "postgres",
		"--pwfile", p.Path("password"), "--auth", "scram-sha-256", "--locale", "C", "--encoding", "UTF8", "--no-sync")
	initdb.Dir, initdb.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: p.user}
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	err = p.Start(nil, filepath.Join(folder, "postgres"), "-D", p.Data(), "-h", "127.0.0.1", "-p", ports[0], "-k", "")
	if err != nil {
		return err
	}
	return p.Until(ctx, func() error { return p.said("ready to accept connections") })
}

func postgresFolder() (string, error) {
	path, err := exec.LookPath("initdb")
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); err != nil && len(debian) > 0 {
		path, err = debian[len(debian)-1], nil
	}
	return strings.TrimSuffix(path, "initdb"), err
}

// Close lets the server stop by itself, which frees its shared memory.
func (p *postgres) Close() error {
	p.halt()
	return p.Daemon.Close()
}
