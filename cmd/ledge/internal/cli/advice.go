package cli

import (
	"fmt"
	"io"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// adviseOn names the next step for whatever is offline or down.
func (a *app) adviseOn(w io.Writer, s adminapi.Status) {
	offline := map[string][]string{} // by node
	for _, d := range s.Drives {
		if d.State == adminapi.Offline {
			offline[d.Node] = append(offline[d.Node], d.Path)
		}
	}
	if len(offline) > 0 && s.State == adminapi.Damaged {
		fmt.Fprintln(w, "\nSome data cannot be read. Try to bring back what is offline before you replace or drain any of it.")
	}
	a.advise(w, offline[selfID(s.Nodes)])
	for _, n := range s.Nodes {
		id, down := cell(n.ID), n.State == adminapi.Down
		switch {
		case n.State == adminapi.Up && !n.Edge && n.Drives == 0:
			fmt.Fprintf(w, "\nNode %s has no drives. Give it some with drive add, on that node.\n", id)
		case n.Self:
		case down && n.Drives == 0:
			fmt.Fprintf(w, "\nNode %s is down, and holds no data. If it is gone for good, run:\n  %s\n", id, a.commandLine("node forget "+quote(n.ID)))
		case down && !n.Draining:
			fmt.Fprintf(w, "\nNode %s is stopped or cut off, and rejoins by itself. If it is gone for good,\n"+
				"rebuild its data on the others with:\n  %s\n", id, a.commandLine("node drain "+quote(n.ID)))
		case !down && len(offline[n.ID]) > 0:
			fmt.Fprintf(w, "\nNode %s has %s offline, or cannot be reached. Ask for the status there.\n", id, count(len(offline[n.ID]), "drive"))
		}
	}
}

// advise names the next step for drives that are offline.
func (a *app) advise(w io.Writer, offline []string) {
	if len(offline) == 0 {
		return
	}
	command := "heal"
	fmt.Fprintf(w, "\n%s offline:\n", count(len(offline), "drive"))
	for _, path := range offline {
		fmt.Fprintf(w, "  %s\n", cell(path))
		command += " --replace " + quote(path)
	}
	fmt.Fprintf(w, "A drive that is mounted again rejoins by itself. For one that is gone for good,\n"+
		"mount an empty disk in its place and run:\n  %s\n", a.commandLine(command))
}
