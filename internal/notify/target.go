package notify

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

const (
	scriptARN  = "arn:ledge:script:::"
	webhookARN = "arn:ledge:webhook:::"

	maxTargetBytes = 2048
)

// Target is the ARN of what receives a rule's events.
type Target string

// ToScript returns the target for a script.
func ToScript(name string) Target { return Target(scriptARN + name) }

// ToWebhook returns the target for a URL.
func ToWebhook(url string) Target { return Target(webhookARN + url) }

// Script returns the name of the script that t is, or "". Lambda's form of ARN
// names one too, for tools that accept no other.
func (t Target) Script() string {
	if name, ok := strings.CutPrefix(string(t), scriptARN); ok {
		return name
	}
	if f := strings.Split(string(t), ":"); len(f) == 7 && strings.HasPrefix(string(t), "arn:aws:lambda:") && f[5] == "function" {
		return f[6]
	}
	return ""
}

// Webhook returns the URL that t is, or "".
func (t Target) Webhook() string {
	if address, ok := strings.CutPrefix(string(t), webhookARN); ok {
		return address
	}
	return ""
}

func (t Target) check() error {
	switch {
	case len(t) > maxTargetBytes:
		return invalid("a target may have %d bytes", maxTargetBytes)
	case !printable(string(t)) || strings.Contains(string(t), " "):
		return invalid("the target %.200q has a space, or a character that cannot be printed", t)
	case t.Script() != "":
		return nil
	case t.Webhook() == "":
		return invalid("the target %.200q is neither %sNAME nor %sURL", t, scriptARN, webhookARN)
	}
	u, err := url.Parse(t.Webhook())
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return invalid("%.200q is not an http or https URL", t.Webhook())
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return invalid("a webhook's port must be from 1 to 65535")
	}
	if u.User != nil {
		return invalid("a webhook's URL cannot hold a user or a password: check the signature of its requests instead")
	}
	return nil
}

// Vetter knows which targets can be reached.
type Vetter interface {
	// Vet fails with ErrInvalid for a target that nothing could be delivered to.
	Vet(ctx context.Context, t Target) error
}

// Admit prepares the rules that are to replace old, and vets those that are new.
// A script acts with root's rights, so anyone else may keep a rule that leads
// to one, and fails with denied on making or changing it. v may be nil.
func Admit(ctx context.Context, v Vetter, old, rules []Rule, root bool, denied error) error {
	if len(rules) > MaxRules {
		return checkSet(rules)
	}
	for i := range rules {
		r := &rules[i]
		if err := r.prepare(); err != nil {
			return err
		}
		if before, ok := Find(old, r.ID); ok && r.same(before) {
			continue
		}
		if r.Target.Script() != "" && !root {
			return fmt.Errorf("%w: only the root key may send events to a script", denied)
		}
		if v != nil {
			if err := v.Vet(ctx, r.Target); err != nil {
				return err
			}
		}
	}
	return checkSet(rules)
}
