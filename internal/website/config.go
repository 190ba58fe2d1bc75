// Package website holds the settings that make a bucket a site.
package website

import "strings"

// Config says how a bucket is served as a site.
type Config struct {
	IndexDocument string `json:"index_document"`
	ErrorDocument string `json:"error_document,omitempty"`
	SinglePage    bool   `json:"single_page,omitempty"` // the top index document stands in for a missing page

	RedirectAll *Redirect `json:"redirect_all,omitempty"` // if set, no page is served
	Rules       []Rule    `json:"rules,omitempty"`
}

// Rule redirects the requests that meet its conditions.
type Rule struct {
	Prefix   string   `json:"prefix,omitempty"` // of the key
	Status   int      `json:"status,omitempty"` // that the request would fail with; 0 does not look
	Redirect Redirect `json:"redirect"`
}

// Redirect says where a visitor is sent. What it leaves out stays as requested.
type Redirect struct {
	Protocol string  `json:"protocol,omitempty"`
	Host     string  `json:"host,omitempty"`
	Key      *string `json:"key,omitempty"`    // in place of the whole key
	Prefix   *string `json:"prefix,omitempty"` // in place of the rule's
	Status   int     `json:"status,omitempty"` // 0 is 301
}

// Match returns the first rule for a key that failed with status, or, for a
// status of 0, that has not been looked up yet.
func (c *Config) Match(key string, status int) (Rule, bool) {
	if c.RedirectAll != nil {
		return Rule{Redirect: *c.RedirectAll}, true
	}
	for _, rule := range c.Rules {
		if rule.Status == status && strings.HasPrefix(key, rule.Prefix) {
			return rule, true
		}
	}
	return Rule{}, false
}
