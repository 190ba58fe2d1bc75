//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// nginxConfig takes its own address and ledge's. It passes Host and the path on as they
// were signed, and streams bodies.
const nginxConfig = `daemon off;
master_process off;
user root; # ignored unless root runs it, and then the default user may not exist
pid nginx.pid;
events {}
http {
	access_log access.log;
	client_body_temp_path temp;
	proxy_temp_path temp;
	fastcgi_temp_path temp;
	scgi_temp_path temp;
	uwsgi_temp_path temp;
	server {
		listen %s;
		client_max_body_size 0;
		location / {
			proxy_pass %s;
			proxy_http_version 1.1;
			proxy_buffering off;
			proxy_request_buffering off;
			proxy_set_header Host $http_host;
			proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
			proxy_set_header X-Forwarded-Proto $scheme;
		}
	}
}`

func TestClientRcloneThroughNginx(t *testing.T) {
	t.Parallel()
	s := ledgetest.New(t, "http", func(s *ledgetest.Server) { s.AddFlags("--trusted-proxy", "127.0.0.1") })
	dir := t.TempDir()
	term := newTerminal(t, s, "AWS_ENDPOINT_URL=http://"+startNginx(t, dir, s)+"\n"+rcloneSetup)
	testRclone(term)
	term.expectOutput(`cat '`+dir+`/access.log'`, "PUT /tree/large?partNumber=3", "DELETE /tree ")
}

// startNginx puts a proxy in front of s until the test ends, and returns its address.
func startNginx(t *testing.T, dir string, s *ledgetest.Server) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer free.Close()
	socket, err := free.(*net.TCPListener).File()
	must(t, err)
	defer socket.Close()
	address := free.Addr().String()
	must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, address, s.URL), 0o644))

	// nginx takes over the sockets that NGINX names, so the port is never free for another test to take.
	nginx := exec.CommandContext(t.Context(), "nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	nginx.Env, nginx.ExtraFiles, nginx.Stderr = append(os.Environ(), "NGINX=3;"), []*os.File{socket}, t.Output()
	must(t, nginx.Start())
	t.Cleanup(func() { _ = nginx.Wait() }) // it has been killed
	return address
}
