package s3api

// Route is a row of the table, as a test needs it to build a request.
type Route struct {
	Name, Method, Subresource string
	OnBucket, OnObject, Copy  bool
}

// Routes returns the table of operations.
func Routes() (routes []Route) {
	for _, op := range operations() {
		m := op.match
		routes = append(routes, Route{op.name, m.method, m.subresource, m.level == onBucket, m.level == onObject, m.content == copies})
	}
	return routes
}
