// Package node is the part of Node.js that the nodejs_compat flag gives a script.
//
// The modules are TypeScript in lib, over a few native functions for the hot
// paths. A bundle holds only a call that asks for a module by name, and the
// runner compiles each file when it is first needed. So a script pays for what
// it uses, and no stored bundle depends on this package's insides.
package node

import (
	"fmt"
	"slices"
	"strings"
)

// The compatibility dates from which Cloudflare implies a flag.
const (
	globalsDate = "2024-09-23" // nodejs_compat_v2, given nodejs_compat
	envDate     = "2025-04-01" // nodejs_compat_populate_process_env, likewise
	timersDate  = "2026-02-10" // enable_nodejs_global_timers, likewise
	defaultDate = "2026-08-04" // nodejs_compat itself
)

// Compat is how much of Node.js a script has.
type Compat struct {
	modules    bool
	asyncHooks bool // that module, even without the others
	globals    bool // Buffer, process and the like, and module names without "node:"
	timers     bool // setTimeout and setInterval are those of node:timers
	env        bool // process.env holds the vars and secrets
}

// Choose applies Cloudflare's rules to a script's compatibility date and flags.
// No date means the newest behaviour of the flags given. A lone file has no
// place for flags either, so it may import "node:" modules without asking.
func Choose(date string, flags []string) Compat {
	setting := func(on, off string, implied bool) bool {
		return slices.Contains(flags, on) || implied && !slices.Contains(flags, off)
	}
	since := func(day string) bool { return date == "" || date >= day }

	enabled := setting("nodejs_compat", "no_nodejs_compat", date >= defaultDate)
	globals := setting("nodejs_compat_v2", "no_nodejs_compat_v2", date >= defaultDate || enabled && since(globalsDate))
	return Compat{
		modules:    enabled || globals || date == "" && len(flags) == 0,
		asyncHooks: slices.Contains(flags, "nodejs_als"),
		globals:    globals,
		timers:     setting("enable_nodejs_global_timers", "no_nodejs_global_timers", enabled && since(timersDate)),
		env:        setting("nodejs_compat_populate_process_env", "nodejs_compat_do_not_populate_process_env", since(envDate)),
	}
}

// supported lists the modules in lib.
const supported = "assert assert/strict async_hooks buffer console crypto diagnostics_channel dns dns/promises " +
	"events fs fs/promises net os path path/posix perf_hooks process stream stream/consumers stream/promises " +
	"stream/web string_decoder timers timers/promises tls util util/types"

// check says why the script cannot have a module, named without "node:".
func (c Compat) check(name string) error {
	switch names := strings.Fields(supported); {
	case !slices.Contains(names, name):
		return fmt.Errorf("the module %.60q is not supported; of Node.js's modules there are %s", "node:"+name, strings.Join(names, ", "))
	case c.modules, c.asyncHooks && name == "async_hooks":
		return nil
	}
	return fmt.Errorf(`the module "node:%s" needs "nodejs_compat" in compatibility_flags, or a compatibility_date of %s or later`, name, defaultDate)
}
