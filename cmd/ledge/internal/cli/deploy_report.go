package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/wrangler"
	"github.com/ledgestore/ledge/internal/adminapi"
)

// describeBinding leaves out the values of vars, which end up in build logs.
func describeBinding(b functions.Binding) string {
	switch b.Kind {
	case functions.KVBinding:
		return "KV namespace " + b.Namespace
	case functions.R2Binding:
		return "bucket " + b.Bucket
	case functions.ServiceBinding:
		return "script " + b.Service
	case functions.DurableObjectBinding:
		return "Durable Objects of " + strings.TrimPrefix(b.Script+"."+b.Class, ".")
	case functions.D1Binding:
		return "D1 database " + b.ID
	case functions.HyperdriveBinding:
		return "Hyperdrive " + b.ID
	case functions.TextBinding, functions.JSONBinding:
		return "var"
	case functions.SecretBinding:
		if b.Dev {
			return "secret, from " + wrangler.DevVars
		}
		return "secret"
	default:
		return strings.ReplaceAll(string(b.Kind), "_", " ")
	}
}

func describeDeploy(w io.Writer, s adminapi.Script) {
	fmt.Fprintf(w, "Deployed %s (%s, version %s).\n", s.Name, size(int64(s.Size)), s.Version)
	for _, b := range s.Bindings {
		created := ""
		if slices.Contains(s.Created, b.Name) {
			created = " (created)"
		}
		fmt.Fprintf(w, "  env.%s\t%s%s\n", cell(b.Name), describeBinding(b), created)
	}
	for _, line := range []struct {
		format string
		list   []string
	}{{"It runs at %s.\n", s.Crons}, {"It answers at %s.\n", slices.Concat(s.Domains, s.Routes)}, {"It is attached to %s.\n", s.Buckets}} {
		if len(line.list) > 0 {
			fmt.Fprintf(w, line.format, strings.Join(line.list, ", "))
		}
	}
	if len(s.Buckets) == 0 && hasOwnHost(s) {
		fmt.Fprintln(w, s.URL)
	}
}

func describeUpload(w io.Writer, s adminapi.Script) {
	fmt.Fprintf(w, "Uploaded version %d of %s (%s). To make it live:\n", s.Number, s.Name, s.Version)
	fmt.Fprintf(w, "  ledge script activate %s %d\n", s.Name, s.Number)
}

func hasOwnHost(s adminapi.Script) bool { return s.OwnHost == nil || *s.OwnHost }
