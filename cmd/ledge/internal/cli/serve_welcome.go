package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/ledgestore/ledge/gateway"
)

// warn says what is wrong with the store, and reports whether anything is.
func (a *app) warn(w io.Writer, info gateway.Info) bool {
	switch {
	case info.ReadOnly != "":
		fmt.Fprintln(w, "The store is READ-ONLY: too few drives are online for a safe write.")
	case info.Full != "":
		fmt.Fprintf(w, "The store is FULL, and serves only reads and deletes.\n%s\n", cell(info.Full))
	case len(info.Offline) > 0:
		fmt.Fprintf(w, "The store is DEGRADED. It reads and writes, but can lose at most %s.\n", count(info.ParityShards-len(info.Offline), "more drive"))
	default:
		return false
	}
	a.advise(w, info.Offline)
	return true
}

func (a *app) welcome(w io.Writer, info gateway.Info, dataDir string) {
	fmt.Fprintf(w, "ledge is ready.\n\n")
	fmt.Fprintf(w, "  S3\t%s\n  Sites\t%s\n  Scripts\t%s\n  Admin\t%s\n  Console\t%[4]s/\n", info.Endpoint, info.SiteURL, info.ScriptURL, info.AdminURL)
	fmt.Fprintf(w, "  Data\t%s\n", dataDir)
	if info.Node != "" {
		fmt.Fprintf(w, "  Node\t%s, at %s\n\nSee the cluster with: %s\n\n", info.Node, info.ClusterAddress, a.commandLine("status"))
		return
	}
	fmt.Fprintf(w, "  Drives\t%d", info.Drives)
	if info.ReadOnly == "" {
		fmt.Fprintf(w, ", written as %d data + %d parity", info.DataShards, info.ParityShards)
	}
	fmt.Fprint(w, "\n\n")
	if a.warn(w, info) {
		return
	}
	switch {
	case info.ParityShards == 0:
		fmt.Fprint(w, "There is no parity: damage to a drive is detected, but cannot be repaired.\n\n")
	case info.SharedDisk:
		fmt.Fprint(w, "Drives share a disk. Folders on one disk guard against bit rot, not against\n"+
			"losing that disk. For that, give each --drive a disk of its own.\n\n")
	}
	fmt.Fprintf(w, `Next, in another terminal (with aws-cli 2.13 or later):

  eval "$(%s)"
  aws s3 mb s3://site && aws s3 sync FOLDER s3://site
  %s bucket public site
  aws s3 website s3://site --index-document index.html
  curl %s

`, a.commandLine("env"), quote(a.Args[0]), strings.Replace(info.SiteURL, "BUCKET", "site", 1))
}
