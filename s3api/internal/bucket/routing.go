package bucket

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/internal/website"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const (
	maxRoutingRules = 50
	maxHostBytes    = 1024 // a HostName may end in a path
)

type routingRule struct {
	Condition *struct {
		KeyPrefixEquals *string
		ErrorCode       string `xml:"HttpErrorCodeReturnedEquals"`
	}
	Redirect struct {
		HostName, Protocol                   string
		ReplaceKeyWith, ReplaceKeyPrefixWith *string
		Code                                 string `xml:"HttpRedirectCode"`
	}
}

func parseRoutingRules(given []routingRule) (rules []website.Rule, err error) {
	if len(given) > maxRoutingRules {
		return nil, s3err.New(s3err.InvalidRequest, "A website can have at most %d routing rules.", maxRoutingRules)
	}
	for _, r := range given {
		var rule website.Rule
		if err := cmp.Or(r.readCondition(&rule), r.readRedirect(&rule.Redirect)); err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func (r routingRule) readCondition(rule *website.Rule) error {
	switch c := r.Condition; {
	case c == nil:
		return nil
	case c.KeyPrefixEquals != nil:
		rule.Prefix = *c.KeyPrefixEquals
	case c.ErrorCode == "":
		return s3err.New(s3err.InvalidRequest, "A routing rule's Condition needs KeyPrefixEquals or HttpErrorCodeReturnedEquals.")
	}
	var ok bool
	if rule.Status, ok = parseStatus(r.Condition.ErrorCode, 400, 599); !ok {
		return s3err.New(s3err.InvalidRequest, "HttpErrorCodeReturnedEquals must be a status from 400 to 599.")
	}
	return call.CheckKey(rule.Prefix)
}

func (r routingRule) readRedirect(to *website.Redirect) error {
	given := r.Redirect
	status, ok := parseStatus(given.Code, http.StatusMovedPermanently, http.StatusPermanentRedirect)
	*to = website.Redirect{
		Protocol: given.Protocol, Host: given.HostName, Key: given.ReplaceKeyWith, Prefix: given.ReplaceKeyPrefixWith, Status: status,
	}
	switch {
	case !ok:
		return s3err.New(s3err.InvalidRequest, "HttpRedirectCode must be a status from 301 to 308.")
	case *to == website.Redirect{}:
		return s3err.New(s3err.InvalidRequest, "A routing rule needs a Redirect that is not empty.")
	case to.Key != nil && to.Prefix != nil:
		return s3err.New(s3err.InvalidRequest, "A Redirect can have ReplaceKeyWith or ReplaceKeyPrefixWith, but not both.")
	}
	return checkRedirect(*to)
}

// parseStatus returns 0 for a status that was left out.
func parseStatus(text string, least, most int) (status int, ok bool) {
	status, err := strconv.Atoi(strings.TrimSpace(text))
	return status, text == "" || err == nil && least <= status && status <= most
}

func checkRedirect(to website.Redirect) error {
	unsafe := func(c rune) bool { return c <= ' ' || c > '~' || c == '\\' }
	switch {
	case to.Protocol != "" && to.Protocol != "http" && to.Protocol != "https":
		return s3err.New(s3err.InvalidRequest, "A redirect's Protocol must be http or https.")
	case len(to.Host) > maxHostBytes || strings.ContainsFunc(to.Host, unsafe) || strings.Contains(to.Host, "://"):
		return s3err.New(s3err.InvalidRequest, "A redirect's HostName must be a name in ASCII such as example.com, without a protocol.")
	}
	if replacement := cmp.Or(to.Key, to.Prefix); replacement != nil {
		return call.CheckKey(*replacement)
	}
	return nil
}

func writeRoutingRules(w *xmlio.Writer, rules []website.Rule) {
	if len(rules) == 0 {
		return
	}
	w.Open("RoutingRules")
	for _, rule := range rules {
		w.Open("RoutingRule")
		if rule.Prefix != "" || rule.Status != 0 {
			w.Open("Condition")
			writeStatus(w, "HttpErrorCodeReturnedEquals", rule.Status)
			w.Optional("KeyPrefixEquals", rule.Prefix)
			w.Close("Condition")
		}
		writeRedirect(w, "Redirect", rule.Redirect)
		w.Close("RoutingRule")
	}
	w.Close("RoutingRules")
}

func writeRedirect(w *xmlio.Writer, element string, to website.Redirect) {
	w.Open(element)
	w.Optional("HostName", to.Host)
	writeStatus(w, "HttpRedirectCode", to.Status)
	w.Optional("Protocol", to.Protocol)
	if to.Prefix != nil {
		w.Text("ReplaceKeyPrefixWith", *to.Prefix)
	}
	if to.Key != nil {
		w.Text("ReplaceKeyWith", *to.Key)
	}
	w.Close(element)
}

func writeStatus(w *xmlio.Writer, element string, status int) {
	if status != 0 {
		w.Int(element, int64(status))
	}
}
