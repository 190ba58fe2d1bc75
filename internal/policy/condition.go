package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxFactBytes bounds the work of matching. A longer value, which only a header
// can have, counts against the caller.
const maxFactBytes = 4096

// condition is one operator applied to one key.
type condition struct {
	key
	tests      []test // a value must pass one of them, or if negated none
	negated    bool
	forAll     bool // every value of the key must pass, and not just one
	ifAbsent   bool // the outcome for a request that lacks the key
	pinsCaller bool
}

// holds evaluates the condition for a statement with the given effect.
func (c *condition) holds(r *Request, effect Effect) bool {
	if c.asked && r.Deferred || c.perObject && r.Scope == SomeObject { // another step is judged by it
		return effect == Allow
	}
	values := c.values(r)
	if len(values) == 0 {
		return c.ifAbsent
	}
	for _, value := range values {
		if len(value) > maxFactBytes {
			return effect == Deny
		}
		passes := slices.ContainsFunc(c.tests, func(t test) bool { return t.passes(r, value) }) != c.negated
		if passes != c.forAll {
			return passes
		}
	}
	return c.forAll
}

func (d dialect) condition(operatorName, keyName string, operands []string) (c condition, err error) {
	if c.key, err = parseKey(keyName); err != nil {
		return c, err
	}
	if operatorName == "Null" {
		return c.null(operands)
	}
	name, ifExists := strings.CutSuffix(operatorName, "IfExists")
	name, forAny := strings.CutPrefix(name, "ForAnyValue:")
	if !forAny {
		name, c.forAll = strings.CutPrefix(name, "ForAllValues:")
	}
	compile, negated := d.operator(name)
	if compile == nil {
		return c, fmt.Errorf("%.64q is not a condition operator", operatorName)
	}
	c.negated, c.ifAbsent = negated, ifExists || c.forAll || negated && !forAny
	c.forAll = c.forAll || negated && !forAny
	c.pinsCaller = c.namesCaller && !negated && !c.ifAbsent
	for _, operand := range operands {
		t, err := compile(operand)
		if err != nil {
			return c, fmt.Errorf("%s of %s: %w", operatorName, keyName, err)
		}
		c.tests, c.pinsCaller = append(c.tests, t), c.pinsCaller && t.narrow
	}
	return c, nil
}

// null makes c ask only whether the key is absent.
func (c condition) null(operands []string) (condition, error) {
	for _, operand := range operands {
		absent, err := strconv.ParseBool(operand)
		if err != nil {
			return c, fmt.Errorf("the operator Null takes true or false, not %.64q", operand)
		}
		// With no tests, a value that is present passes exactly if negated.
		c.ifAbsent, c.negated = c.ifAbsent || absent, c.negated || !absent
	}
	return c, nil
}
