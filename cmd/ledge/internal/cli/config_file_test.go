package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestConfigFileYieldsToVariablesAndFlags(t *testing.T) {
	s := newShell(t)
	path := s.write("ledge.toml", []byte("\ufeff# Paths start here.\r\n"+`data = "store"
drive = ["a,1", "b", "c"]
parity = 2
domain = "file.test"
listen = "overruled by the variable"
log-level = "overruled by the flag"
`))
	s.env["LEDGE_CONFIG"] = path
	info := s.serve("--log-level", "error", "--parity", "1")
	if info.Drives != 3 || info.ParityShards != 1 || !strings.Contains(info.SiteURL, ".file.test:") {
		t.Errorf("got %+v", info)
	}
	for _, made := range []string{"store/server.json", "a,1"} {
		if _, err := os.Stat(filepath.Join(filepath.Dir(path), made)); err != nil {
			t.Error(err)
		}
	}
}

func TestConfigFileMistakesAreNamed(t *testing.T) {
	s := newShell(t)
	for text, want := range map[string]string{
		`colour = "red"`:         `ledge.toml: unknown setting "colour"`,
		`admin_listen = "x"`:     `did you mean "admin-listen"?`,
		`drives = ["a"]`:         `did you mean "drive"?`,
		`config = "other.toml"`:  `unknown setting "config"`,
		`master-key = "x"`:       "set LEDGE_MASTER_KEY",
		"[tls]\ncert = 'a'":      "no tables",
		`parity = "2"`:           "parity: must be a whole number, not a string",
		`listen = 9000`:          "listen: must be a string",
		`domain = ["a", "b"]`:    "not a list",
		`drive = [["a"]]`:        "not a list",
		"\ndomain = example":     "ledge.toml:2:",
		"colo = 'a'\ncolo = 'b'": "colo",
		`data = "~/ledge"`:       "write the whole path",
		`log-format = "xml"`:     "text or json",
		`acme-roots = "ca.pem"`:  "need --acme-email",

		"\xff\xfea\x00=\x001\x00": `unknown setting "a"`, // UTF-16

		strings.Repeat("#", maxConfigBytes+1): "at most 64.0 KiB",
	} {
		s.expect(exitMisuse, want, "serve", "--config", s.write("ledge.toml", []byte(text)))
	}
	s.expect(exitMisuse, "absent.toml", "serve", "--config", "absent.toml")
}
