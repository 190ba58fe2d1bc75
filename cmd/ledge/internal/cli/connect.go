package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// The variables that are not flags, since a command line is public.
const (
	accessKeyVar = "LEDGE_ACCESS_KEY"
	secretKeyVar = "LEDGE_SECRET_KEY"
	masterKeyVar = "LEDGE_MASTER_KEY"
	adminURLVar  = "LEDGE_ADMIN_URL"
)

// dataDir returns the data folder as an absolute path.
func (a *app) dataDir() (string, error) {
	if dir := cmp.Or(a.data, a.Getenv("LEDGE_DATA")); dir != "" {
		return filepath.Abs(dir)
	}
	home, xdg := a.Getenv("HOME"), a.Getenv("XDG_DATA_HOME")
	switch {
	case filepath.IsAbs(xdg):
		return filepath.Join(xdg, "ledge"), nil
	case home == "":
		return "", errors.New("HOME is not set, so there is no default data folder: name one with --data")
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "ledge"), nil
	}
	return filepath.Join(home, ".local", "share", "ledge"), nil
}

// action is the work of a command that needs a server.
type action func(ctx context.Context, client *adminapi.Client, args []string) error

// calling makes a command's RunE from an action.
func (a *app) calling(act action) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		target, err := a.target()
		if err != nil {
			return err
		}
		return act(c.Context(), adminapi.NewClient(target), args)
	}
}

// remote returns the admin URL that the environment names, unless --data overrules it.
func (a *app) remote() string {
	if a.data != "" {
		return ""
	}
	return a.Getenv(adminURLVar)
}

// target finds the server and the key to use. A key in the environment wins.
func (a *app) target() (adminapi.Target, error) {
	target, err := a.localTarget()
	if remote := a.remote(); remote != "" {
		if u, err := url.Parse(remote); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return target, fmt.Errorf("%s must be a URL such as http://127.0.0.1:9001, not %q", adminURLVar, remote)
		}
		// The local server's key and certificate are for no other server.
		if strings.Replace(strings.TrimSuffix(remote, "/"), "//localhost:", "//127.0.0.1:", 1) != target.AdminURL {
			target = adminapi.Target{AdminURL: remote}
		}
	} else if err != nil {
		return target, err
	}

	if accessKey, secretKey := a.Getenv(accessKeyVar), a.Getenv(secretKeyVar); accessKey != "" || secretKey != "" {
		target.AccessKey, target.SecretKey = accessKey, secretKey
	}
	if target.AccessKey == "" || target.SecretKey == "" {
		return target, fmt.Errorf("set both %s and %s to use the server at %s", accessKeyVar, secretKeyVar, target.AdminURL)
	}
	return target, nil
}

func (a *app) localTarget() (adminapi.Target, error) {
	dir, err := a.dataDir()
	if err != nil {
		return adminapi.Target{}, err
	}
	target, err := adminapi.Find(dir)
	if errors.Is(err, adminapi.ErrNotRunning) {
		err = fmt.Errorf("%w on the data folder %s\nStart one with: %s\nor name another with --data or %s",
			err, dir, a.commandLine("serve"), adminURLVar)
	}
	return target, err
}

// commandLine spells a command so that it can be pasted into another terminal:
// by the name that this program was run by, and for the same data folder.
func (a *app) commandLine(command string) string {
	line := quote(a.Args[0]) + " " + command
	if dir, err := a.dataDir(); err == nil && cmp.Or(a.data, a.Getenv("LEDGE_DATA")) != "" {
		line += " --data " + quote(dir)
	}
	return line
}
