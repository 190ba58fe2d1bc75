package form

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// policy is what the signer of a form allows its user to send.
type policy struct {
	expiration  time.Time
	conditions  []condition
	least, most int64 // bytes in the file
}

// condition restricts one field.
type condition struct {
	operator     string // equals or startsWith
	field, value string
}

const (
	equals      = "eq"
	startsWith  = "starts-with"
	lengthRange = "content-length-range"
)

// parsePolicy reads the policy field, which maxFieldBytes bounds.
func parsePolicy(encoded string) (*policy, error) {
	text, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	if err != nil {
		return nil, errors.New("it is not in base64")
	}
	var document map[string]json.RawMessage // a struct would ignore the case of names
	if err := json.Unmarshal(strictJSON(text), &document); err != nil {
		return nil, fmt.Errorf("it is not a JSON object: %w", err)
	}
	p := &policy{most: math.MaxInt64}
	if json.Unmarshal(document["expiration"], &p.expiration) != nil || p.expiration.IsZero() {
		return nil, errors.New(`it needs an "expiration" such as "2030-01-31T12:00:00Z"`)
	}
	var conditions []json.RawMessage
	if json.Unmarshal(document["conditions"], &conditions) != nil || conditions == nil {
		return nil, errors.New(`it needs a list of "conditions"`)
	}
	if len(document) > 2 {
		return nil, fmt.Errorf(`it may have only "conditions" and "expiration", but has %q`, slices.Sorted(maps.Keys(document)))
	}
	for _, raw := range conditions {
		if err := p.add(raw); err != nil {
			return nil, fmt.Errorf("the condition %.200s %w", raw, err)
		}
	}
	return p, nil
}

// add reads {FIELD: VALUE} or [OPERATOR, A, B].
func (p *policy) add(raw json.RawMessage) error {
	var pair map[string]scalar
	if json.Unmarshal(raw, &pair) == nil && len(pair) == 1 {
		for field, value := range pair {
			p.conditions = append(p.conditions, condition{equals, strings.ToLower(field), string(value)})
		}
		return nil
	}
	var list []scalar
	if json.Unmarshal(raw, &list) != nil || len(list) != 3 {
		return errors.New("must be an object with one value or a list of three")
	}
	switch operator, a, b := strings.ToLower(string(list[0])), string(list[1]), string(list[2]); operator {
	case equals, startsWith:
		field, ok := strings.CutPrefix(a, "$")
		if !ok {
			return errors.New("must name its field with a $")
		}
		p.conditions = append(p.conditions, condition{operator, strings.ToLower(field), b})
	case lengthRange:
		least, leastErr := strconv.ParseUint(a, 10, 63)
		most, mostErr := strconv.ParseUint(b, 10, 63)
		if leastErr != nil || mostErr != nil || least > most {
			return errors.New("must give two numbers of bytes, the smaller first")
		}
		p.least, p.most = max(p.least, int64(least)), min(p.most, int64(most))
	default:
		return fmt.Errorf("must start with %s, %s or %s", equals, startsWith, lengthRange)
	}
	return nil
}

// scalar is a JSON string, or a number as it was written.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || '0' <= data[0] && data[0] <= '9' {
		*s = scalar(data)
		return nil
	}
	if data[0] != '"' {
		return errors.New("not a string or a number")
	}
	return json.Unmarshal(data, (*string)(s))
}

// strictJSON removes what AWS's manual uses in policies and JSON lacks: a comma
// before a closing bracket, and the escapes \$ and \v. A byte order mark goes too.
func strictJSON(text []byte) []byte {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	strict := make([]byte, 0, len(text))
	var quoted, escaped bool
	for i, c := range text {
		switch {
		case escaped:
			if escaped = false; c == '$' {
				strict = strict[:len(strict)-1]
			} else if c == 'v' {
				strict, c = append(strict, "u000"...), 'b'
			}
		case c == '\\':
			escaped = quoted
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			if rest := bytes.TrimLeft(text[i+1:], " \t\r\n"); len(rest) > 0 && (rest[0] == ']' || rest[0] == '}') {
				continue
			}
		}
		strict = append(strict, c)
	}
	return strict
}
