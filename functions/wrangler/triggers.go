package wrangler

import (
	"encoding/json"
	"fmt"
)

// readTriggers reads when and where the script runs.
func (p *Project) readTriggers(config table) {
	triggers := config.table("triggers")
	p.Crons = take[[]string](triggers, "crons", "a list of strings")
	triggers.finish()

	routes := take[[]json.RawMessage](config, "routes", "a list")
	if one := take[json.RawMessage](config, "route", "a route"); one != nil {
		routes = append(routes, one)
	}
	if routes != nil {
		p.Routes, p.Domains = []string{}, []string{}
	}
	for i, raw := range routes {
		p.readRoute(table{prefix: fmt.Sprintf("routes[%d].", i), faults: config.faults}, raw)
	}
	if p.OwnHost = take[*bool](config, "workers_dev", "true or false"); p.OwnHost == nil && len(routes) == 0 {
		p.OwnHost = new(true)
	}
}

// readRoute takes a pattern, or an object that has one.
func (p *Project) readRoute(route table, raw json.RawMessage) {
	if json.Unmarshal(raw, &route.fields) != nil {
		route.fields = map[string]json.RawMessage{"pattern": raw}
	}
	if pattern := route.required("pattern"); take[bool](route, "custom_domain", "true or false") {
		p.Domains = append(p.Domains, pattern)
	} else {
		p.Routes = append(p.Routes, pattern)
	}
	route.finish("zone_id", "zone_name")
}
