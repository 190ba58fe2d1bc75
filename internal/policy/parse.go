package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes bounds the text of a policy, as on S3.
const MaxBytes = 20 << 10

const (
	currentVersion = "2012-10-17"
	firstVersion   = "2008-10-17" // has no variables
)

// Parse reads a policy for a bucket. Whatever it would not enforce as written
// is an error, in words for the author.
func Parse(data []byte, bucket string) (*Policy, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	p, err := parse(text)
	if err != nil {
		return nil, err
	}
	for i := range p.statements {
		if err := p.statements[i].checkFor(bucket); err != nil {
			return nil, fmt.Errorf("statement %d: %w", i+1, err)
		}
	}
	return p, nil
}

func parse(text []byte) (*Policy, error) {
	if len(text) > MaxBytes || !utf8.Valid(text) {
		return nil, fmt.Errorf("it must be UTF-8, and at most %d bytes", MaxBytes)
	}
	p := &Policy{text: string(text)}
	root, err := decode(p.text)
	if err != nil {
		return nil, err
	}
	if err := root.only("Version", "Id", "Statement"); err != nil {
		return nil, err
	}
	version := root["Version"]
	if version != nil && version != currentVersion && version != firstVersion {
		return nil, fmt.Errorf("its Version must be %s or %s", currentVersion, firstVersion)
	}
	statements, ok := listOf[object](root["Statement"])
	if !ok {
		return nil, errors.New("its Statement must be an object, or a list of one or more")
	}
	d := dialect{variables: version == currentVersion, wildcards: true}
	for i, fields := range statements {
		s, err := d.statement(fields)
		if err != nil {
			return nil, fmt.Errorf("statement %d: %w", i+1, err)
		}
		p.statements, p.public = append(p.statements, s), p.public || s.public()
		p.readsTags = p.readsTags || slices.ContainsFunc(s.conditions, func(c condition) bool { return c.readsTags })
	}
	return p, nil
}

func (d dialect) statement(fields object) (s statement, err error) {
	err = fields.only("Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource", "Condition")
	if err != nil {
		return s, err
	}
	switch fields["Effect"] {
	case "Allow":
		s.effect = Allow
	case "Deny":
		s.effect = Deny
	default:
		return s, errors.New("its Effect must be Allow or Deny")
	}
	if s.users, err = clauseOf(fields, "Principal", principalsOf, parsePrincipal); err != nil {
		return s, err
	}
	if s.users.negated && s.effect == Allow {
		return s, errors.New("NotPrincipal can only be used to Deny")
	}
	if s.actions, err = clauseOf(fields, "Action", stringsOf, parseAction); err != nil {
		return s, err
	}
	if s.resources, err = clauseOf(fields, "Resource", stringsOf, d.resource); err != nil {
		return s, err
	}
	if block := fields["Condition"]; block != nil {
		s.conditions, err = d.conditions(block)
	}
	return s, err
}

// clauseOf reads the element called name, or its Not form.
func clauseOf[T any](
	fields object, name string, list func(string, any) ([]string, error), parse func(string) (T, error),
) (c clause[T], err error) {
	if c.negated = fields["Not"+name] != nil; c.negated == (fields[name] != nil) {
		return c, fmt.Errorf("it needs either %s or Not%[1]s", name)
	}
	if c.negated {
		name = "Not" + name
	}
	texts, err := list(name, fields[name])
	if err != nil {
		return c, err
	}
	c.items = make([]T, len(texts))
	for i, text := range texts {
		if c.items[i], err = parse(text); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (d dialect) conditions(block any) (conditions []condition, err error) {
	operators, ok := block.(object)
	if !ok {
		return nil, errors.New("its Condition must be an object")
	}
	for _, operator := range operators.names() {
		keys, _ := operators[operator].(object)
		if len(keys) == 0 {
			return nil, fmt.Errorf("the condition %.64q must be an object with at least one key", operator)
		}
		for _, key := range keys.names() {
			operands, err := stringsOf(key, keys[key])
			if err != nil {
				return nil, err
			}
			c, err := d.condition(operator, strings.TrimSpace(key), operands)
			if err != nil {
				return nil, err
			}
			conditions = append(conditions, c)
		}
	}
	return conditions, nil
}
