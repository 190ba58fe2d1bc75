package contest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/user"

	"github.com/ledgestore/ledge/bench/internal/target"
)

const nginxConfig = `daemon off;
user %s;
worker_processes auto;
pid pid;
events {}
http {
	access_log off;
	keepalive_requests 1000000000;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	server { listen %s; root .; }
}`

const workerdConfig = `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
	services = [(name = "main", worker = (modules = [(name = "main.js", esModule = embed "main.js")], compatibilityDate = "2026-07-01"))],
	sockets = [(name = "http", address = "%s", http = (), service = "main")],
);`

// startNginx serves the same file as a page of ours.
func startNginx(ctx context.Context, like page) (page, error) {
	return startReference(ctx, "nginx", like, func(d *target.Daemon, address string) error {
		me, err := user.Current()
		if err != nil {
			return err
		}
		config := fmt.Sprintf(nginxConfig, me.Username+" "+groupOf(me), address)
		if err := errors.Join(d.Write(like.url.Path, string(like.want)), d.Write("nginx.conf", config)); err != nil {
			return err
		}
		return d.Start(os.Environ(), "nginx", "-p", d.Path(""), "-c", "nginx.conf", "-e", "stderr")
	})
}

func groupOf(u *user.User) string {
	if group, err := user.LookupGroupId(u.Gid); err == nil {
		return group.Name
	}
	return u.Username
}

func startWorkerd(ctx context.Context, like page, code string) (page, error) {
	return startReference(ctx, "workerd", like, func(d *target.Daemon, address string) error {
		if err := errors.Join(d.Write("main.js", code), d.Write("config.capnp", fmt.Sprintf(workerdConfig, address))); err != nil {
			return err
		}
		return d.Start(os.Environ(), "workerd", "serve", "config.capnp")
	})
}

func startReference(ctx context.Context, name string, like page, start func(d *target.Daemon, address string) error) (page, error) {
	ports, err := target.FreePorts(1)
	if err != nil {
		return page{}, err
	}
	server, err := target.NewDaemon()
	if err != nil {
		return page{}, err
	}
	p := page{name, server, &url.URL{Scheme: "http", Host: "127.0.0.1:" + ports[0]}, like.url, like.want}
	if err = start(server, p.address.Host); err == nil {
		err = server.Until(ctx, func() error { return p.verify(ctx) })
	}
	if err != nil {
		return page{}, errors.Join(fmt.Errorf("start %s: %w", name, err), server.Close())
	}
	return p, nil
}
