package openapi

import (
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/invoke"
)

func scriptOperations() []operation {
	return []operation{
		{route: "GET /scripts", id: "listScripts", summary: "List scripts", answer: []adminapi.Script{}},
		{route: "GET /scripts/{script}", id: "getScript", summary: "Describe a script", answer: adminapi.Script{}},
		{
			route: "PUT /scripts/{script}", id: "deployScript", body: adminapi.Deployment{}, answer: adminapi.Script{},
			summary: "Deploy a bundle, and create what its bindings lack",
		},
		{
			route: "DELETE /scripts/{script}", id: "deleteScript", answer: adminapi.Script{},
			summary: "Delete a script with its versions, routes and Durable Objects",
		},
		{
			route: "GET /scripts/{script}/source", id: "getSource", answer: adminapi.KeptSource{},
			summary: "Get the live version's modules",
		},
		{
			route: "PUT /scripts/{script}/source", id: "setSource", body: adminapi.Edit{}, answer: adminapi.Script{},
			summary: "Deploy one file or changed modules, with the live version's settings",
		},
		{route: "GET /scripts/{script}/versions", id: "listVersions", summary: "List the kept versions, newest first", answer: []functions.Release{}},
		{
			route: "GET /scripts/{script}/deployments", id: "listDeployments", answer: []functions.Deployment{},
			summary: "List when versions went live, newest first",
		},
		{
			route: "POST /scripts/{script}/deployments", id: "activateVersion", body: adminapi.Activation{}, answer: adminapi.Activated{},
			summary: "Make a version live, or roll back one step",
		},
		{
			route: "PATCH /scripts/{script}/secrets", id: "setSecrets", body: map[string]*string{}, answer: functions.Release{},
			summary: "Set secrets by name, in a new version; null removes one",
		},
		{route: "PUT /scripts/{script}/crons", id: "setCrons", summary: "Replace the cron triggers", body: []string{}, answer: adminapi.Script{}},
		{
			route: "POST /scripts/{script}/assets", id: "beginAssets", body: functions.AssetManifest{}, answer: functions.AssetUpload{},
			summary: "Start an upload of static files, and learn which it lacks",
		},
		{
			route: "POST /scripts/{script}/assets/{upload}", id: "putAssets", body: []adminapi.AssetFile{}, answer: struct{}{},
			summary: "Store files that an upload lacks",
		},
		{
			route: "GET /scripts/{script}/logs", id: "followLogs", answer: stream{linesType, invoke.Trace{}},
			summary: "Follow events, one a line, without end; a blank line is a heartbeat",
		},
		{
			route: "GET /scripts/{script}/tail", id: "tailScript", answer: upgrade("WebSocket"),
			summary: "Follow events over a WebSocket",
			query:   []parameter{{name: "filter", meaning: "Which events, as JSON"}},
		},
	}
}

func routeOperations() []operation {
	return []operation{
		{route: "GET /routes", id: "listRoutes", summary: "List routes", answer: []adminapi.Route{}},
		{
			route: "POST /routes", id: "addRoute", body: adminapi.Route{}, answer: adminapi.Route{},
			summary: "Add a route, in place of any with its pattern",
		},
		{
			route: "DELETE /routes", id: "removeRoute", answer: adminapi.Route{},
			summary: "Remove a route",
			query:   []parameter{{name: "pattern", meaning: "The route's pattern", required: true}},
		},
		{route: "GET /domains", id: "listDomains", summary: "List custom domains", answer: []adminapi.Domain{}},
		{
			route: "PUT /domains/{host}", id: "assignDomain", body: adminapi.Destination{}, answer: adminapi.Domain{},
			summary: "Make a host serve a bucket or a script",
		},
		{route: "DELETE /domains/{host}", id: "removeDomain", summary: "Remove a custom domain", answer: adminapi.Domain{}},
	}
}
