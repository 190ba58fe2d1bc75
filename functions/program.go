package functions

import "github.com/ledgestore/ledge/functions/internal/host"

func program(script *Script, code Bundle) host.Program {
	return host.Program{
		Script:    script.Name,
		Code:      code.Code,
		SourceMap: code.SourceMap,
		CPU:       script.CPU(),
	}
}
