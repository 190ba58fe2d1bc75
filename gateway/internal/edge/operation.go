package edge

import (
	"cmp"
	"strings"
)

// OperationName is what metrics and logs call a request with this web.Trace
// operation: S3's name for it, a route with its method, or else just the method.
func OperationName(method, operation string) string {
	if strings.HasPrefix(operation, "/") {
		return method + " " + operation
	}
	return cmp.Or(operation, method, "invalid")
}
