package events

import (
	"fmt"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// legacyCodes is Web IDL's table of names. A code is its row's number, from 1.
func legacyCodes() [25]struct{ name, constant string } {
	return [...]struct{ name, constant string }{
		{"IndexSizeError", "INDEX_SIZE_ERR"},
		{"", "DOMSTRING_SIZE_ERR"},
		{"HierarchyRequestError", "HIERARCHY_REQUEST_ERR"},
		{"WrongDocumentError", "WRONG_DOCUMENT_ERR"},
		{"InvalidCharacterError", "INVALID_CHARACTER_ERR"},
		{"", "NO_DATA_ALLOWED_ERR"},
		{"NoModificationAllowedError", "NO_MODIFICATION_ALLOWED_ERR"},
		{"NotFoundError", "NOT_FOUND_ERR"},
		{"NotSupportedError", "NOT_SUPPORTED_ERR"},
		{"InUseAttributeError", "INUSE_ATTRIBUTE_ERR"},
		{"InvalidStateError", "INVALID_STATE_ERR"},
		{"SyntaxError", "SYNTAX_ERR"},
		{"InvalidModificationError", "INVALID_MODIFICATION_ERR"},
		{"NamespaceError", "NAMESPACE_ERR"},
		{"InvalidAccessError", "INVALID_ACCESS_ERR"},
		{"", "VALIDATION_ERR"},
		{"TypeMismatchError", "TYPE_MISMATCH_ERR"},
		{"SecurityError", "SECURITY_ERR"},
		{"NetworkError", "NETWORK_ERR"},
		{"AbortError", "ABORT_ERR"},
		{"URLMismatchError", "URL_MISMATCH_ERR"},
		{"QuotaExceededError", "QUOTA_EXCEEDED_ERR"},
		{"TimeoutError", "TIMEOUT_ERR"},
		{"InvalidNodeTypeError", "INVALID_NODE_TYPE_ERR"},
		{"DataCloneError", "DATA_CLONE_ERR"},
	}
}

func legacyCode(name string) int {
	for i, row := range legacyCodes() {
		if row.name == name && name != "" {
			return i + 1
		}
	}
	return 0
}

// Exception makes a DOMException with a name such as "AbortError".
func (a *API) Exception(name, format string, args ...any) *goja.Object {
	return a.newException(a.realm.Prototype(a.exceptions()), name, fmt.Sprintf(format, args...))
}

// newException starts from a real Error, which has a stack and prints as one.
func (a *API) newException(proto *goja.Object, name, message string) *goja.Object {
	thrown := a.realm.NewError("Error", "%s", message)
	js.Check(thrown.SetPrototype(proto))
	a.realm.Hide(thrown, "name", name)
	a.realm.Hide(thrown, "code", legacyCode(name))
	return thrown
}

func (a *API) exceptionClass() *goja.Object {
	r := a.realm
	class := r.ToValue(func(call goja.ConstructorCall) *goja.Object {
		r.NeedNew(call, "DOMException")
		message, name, options := "", "Error", call.Argument(1)
		if given := call.Argument(0); !goja.IsUndefined(given) {
			message = given.String()
		}
		var cause goja.Value
		if _, ok := options.(*goja.Object); ok {
			if given := r.Option(options, "name"); given != nil {
				name = given.String()
			}
			cause = r.Option(options, "cause")
		} else if !goja.IsUndefined(options) {
			name = options.String()
		}
		thrown := a.newException(call.This.Prototype(), name, message)
		if cause != nil {
			r.Hide(thrown, "cause", cause)
		}
		return thrown
	}).ToObject(r.Runtime)
	r.Hide(class, "name", "DOMException")

	proto := r.Prototype(class)
	js.Check(proto.SetPrototype(r.NewError("Error", "").Prototype()))
	r.Tag(proto, "DOMException")
	for i, row := range legacyCodes() {
		a.constant(class, row.constant, i+1)
	}
	return class
}
