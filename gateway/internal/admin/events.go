package admin

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/notify"
)

func (a *API) eventRoutes() []route {
	return []route{
		{http.MethodGet, "/buckets/*/events", anyKey, a.listEventRules},
		{http.MethodPost, "/buckets/*/events", anyKey, a.addEventRule},
		{http.MethodDelete, "/buckets/*/events/*", anyKey, a.removeEventRule},
		{http.MethodGet, "/buckets/*/events/*/secret", anyKey, a.eventSecret},
		{http.MethodDelete, "/buckets/*/events/*/backlog", anyKey, a.purgeEvents},
	}
}

func (a *API) listEventRules(ctx context.Context, c call) (any, error) {
	session, err := a.admit(ctx, c, access.GetBucketNotification, c.names[0])
	if err != nil {
		return nil, err
	}
	rules := session.Bucket.Config.Notify
	list := make([]adminapi.EventStatus, len(rules))
	for i, rule := range rules {
		if list[i], err = a.describeEventRule(ctx, c, session.Bucket, rule); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (a *API) addEventRule(ctx context.Context, c call) (any, error) {
	var want adminapi.EventRule
	if err := c.decode(&want, maxBodyBytes); err != nil {
		return nil, err
	}
	if (want.Script == "") == (want.Webhook == "") {
		return nil, refuse(http.StatusBadRequest, `the request body needs either "script" or "webhook"`)
	}
	session, err := a.admit(ctx, c, access.PutBucketNotification, c.names[0])
	if err != nil {
		return nil, err
	}
	added := []notify.Rule{{ID: want.ID, Target: notify.ToWebhook(want.Webhook), Events: want.Events, Prefix: want.Prefix, Suffix: want.Suffix}}
	if want.Script != "" {
		added[0].Target = notify.ToScript(want.Script)
	}
	// Vetting may wait for DNS, so it stays out of the edit, which can be repeated.
	if err := notify.Admit(ctx, a.Events, session.Bucket.Config.Notify, added, c.caller.Root, access.ErrDenied); err != nil {
		return nil, eventError(err)
	}
	rule := added[0]
	err = a.Blobs.Configure(ctx, session.Bucket, func(config *blobstore.BucketConfig) error {
		old := config.Notify
		config.Notify = append(withoutRule(old, rule.ID), rule)
		return notify.Admit(ctx, nil, old, config.Notify, c.caller.Root, access.ErrDenied)
	})
	if err != nil {
		return nil, eventError(err)
	}
	return a.describeEventRule(ctx, c, session.Bucket, rule)
}

func (a *API) removeEventRule(ctx context.Context, c call) (any, error) {
	b, rule, err := a.eventRule(ctx, c)
	if err != nil {
		return nil, err
	}
	err = a.Blobs.Configure(ctx, b, func(config *blobstore.BucketConfig) error {
		config.Notify = withoutRule(config.Notify, rule.ID)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return a.describeEventRule(ctx, c, b, rule)
}

func (a *API) eventSecret(ctx context.Context, c call) (any, error) {
	b, rule, err := a.eventRule(ctx, c)
	if err != nil {
		return nil, err
	}
	if rule.Target.Webhook() == "" {
		return nil, refuse(http.StatusBadRequest, "the rule %q leads to a script, and only webhooks are signed", rule.ID)
	}
	secret, err := a.Events.Secret(ctx, outbox.Queue{Bucket: b.ID, Rule: rule.ID})
	return adminapi.EventSecret{Secret: secret}, err
}

func (a *API) purgeEvents(ctx context.Context, c call) (any, error) {
	b, rule, err := a.eventRule(ctx, c)
	if err != nil {
		return nil, err
	}
	discarded, err := a.Events.Purge(ctx, b.Name, outbox.Queue{Bucket: b.ID, Rule: rule.ID}, "purged by "+c.caller.User)
	return adminapi.EventPurge{Discarded: discarded}, err
}

// eventRule returns the rule that the path names, if the caller may change it.
func (a *API) eventRule(ctx context.Context, c call) (*blobstore.Bucket, notify.Rule, error) {
	session, err := a.admit(ctx, c, access.PutBucketNotification, c.names[0])
	if err != nil {
		return nil, notify.Rule{}, err
	}
	rule, ok := notify.Find(session.Bucket.Config.Notify, c.names[1])
	if !ok {
		return nil, rule, refuse(http.StatusNotFound, "%s has no event rule with the id %.260q", session.Bucket.Name, c.names[1])
	}
	return session.Bucket, rule, nil
}

func (a *API) describeEventRule(ctx context.Context, c call, b *blobstore.Bucket, r notify.Rule) (d adminapi.EventStatus, err error) {
	d.EventRule = adminapi.EventRule{
		ID: r.ID, Script: r.Target.Script(), Webhook: r.Target.Webhook(), Events: r.Events, Prefix: r.Prefix, Suffix: r.Suffix,
	}
	queues, q := a.Blobs.Outbox(), outbox.Queue{Bucket: b.ID, Rule: r.ID}
	if d.Backlog, err = queues.Count(ctx, q); err != nil {
		return d, err
	}
	failure, err := queues.LastFailure(ctx, q)
	if failure != nil {
		d.LastError, d.FailedAt = failure.Message, failure.Time.UTC()
		if failure.Private && !c.caller.Root {
			d.LastError = "the script failed; the root key can see why"
		}
	}
	return d, err
}

func withoutRule(rules []notify.Rule, id string) []notify.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r notify.Rule) bool { return r.ID == id })
}

// eventError gives its status to an error of the notify package.
func eventError(err error) error {
	if errors.Is(err, notify.ErrInvalid) {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return err
}
