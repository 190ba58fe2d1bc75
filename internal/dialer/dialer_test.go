package dialer_test

import (
	"errors"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/ledgestore/ledge/internal/dialer"
	"github.com/ledgestore/ledge/internal/dialer/dialertest"
)

func TestAddressRules(t *testing.T) {
	for _, c := range []struct{ allowed, reached, refused string }{
		{
			"",
			"11.0.0.1 172.15.255.255 172.32.0.0 100.128.0.0 223.255.255.255 2600::1 ::ffff:11.0.0.1 64:ff9b::b00:1 2002:b00:1::1",
			`0.0.0.0 0.1.2.3 127.0.0.1 127.255.0.9 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 169.254.1.1 192.0.0.8
			198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd12::1 fec0::1 ff02::1
			::ffff:127.0.0.1 ::ffff:a00:1 ::127.0.0.1 ::ffff:0:a00:1 64:ff9b::7f00:1 64:ff9b:1::1 2002:a00:1::1 2001::1 2001:db8::1%x`,
		},
		{"10.1.0.0/16 ::1/128", "10.1.2.3 ::ffff:10.1.2.3 64:ff9b::a01:203 ::1 11.0.0.1", "10.2.0.1 127.0.0.1"},
		{"::ffff:10.0.0.0/104", "10.9.9.9", "192.168.0.1"},
		{"::/0", "fd12::1", "::ffff:127.0.0.1 127.0.0.1"},
	} {
		for list, want := range map[string]error{c.reached: nil, c.refused: dialer.ErrRefused} {
			for addr := range strings.FieldsSeq(list) {
				for _, host := range []string{addr, "name.test"} {
					n := &dialertest.Net{Answers: []string{addr}}
					_, err := n.Dialer(c.allowed).DialContext(t.Context(), "tcp", net.JoinHostPort(host, "80"))
					if !errors.Is(err, want) || (len(n.Dialed) == 0) != (want != nil) {
						t.Errorf("allowing %q, %s as %s: got %v after dialing %v, want %v", c.allowed, addr, host, err, n.Dialed, want)
					}
				}
			}
		}
	}
}

func TestOnlyTheAddressThatWasCheckedIsDialed(t *testing.T) {
	n := &dialertest.Net{Answers: []string{"10.0.0.1 11.0.0.1", "127.0.0.1"}}
	d := n.Dialer("")
	if _, err := d.DialContext(t.Context(), "tcp", "fickle.test:443"); err != nil {
		t.Error(err)
	}
	for _, c := range [][3]string{
		{"tcp", "fickle.test:443", "--allow-net"},
		{"tcp", "App.fn.LOCALHOST.:80", "--allow-net"},
		{"tcp", "missing.test:80", "there is no host missing.test"},
		{"tcp", "11.0.0.1:0", "not a TCP host and port"},
		{"unix", "11.0.0.1:80", "not a TCP host and port"},
	} {
		if _, err := d.DialContext(t.Context(), c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
	n.ExpectDials(t, "11.0.0.1:443")
}

func TestASilentAddressGivesWayToTheOtherFamily(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &dialertest.Net{Answers: []string{"2600::1 2600::2 11.0.0.1"}, Silent: "[2600::1]:80"}
		if _, err := n.Dialer("").DialContext(t.Context(), "tcp", "both.test:80"); err != nil {
			t.Error(err)
		}
		n.ExpectDials(t, "[2600::1]:80", "11.0.0.1:80")
	})
}
