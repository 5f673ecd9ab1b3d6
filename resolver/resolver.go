// Package resolver decides which operator bundles a namespace should have.
//
// [Resolve] is a pure function: it does no I/O, and gives equal results for equal
// requests unless their budget runs out. A failed catalog, a bad subscription, a
// broken installed bundle or a costly one affects only what depends on it. [Explain]
// and [UpgradePath] do the work that a controller does not need on every event.
//
// All functions are safe for concurrent use.
package resolver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/parts"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// ErrInvalidRequest is wrapped by the error for a request that is malformed, as
// opposed to one that describes a faulty namespace.
var ErrInvalidRequest = errors.New("invalid request")

// Resolve answers a request. It returns an error only if ctx ends or the
// request is malformed; everything else is in the result.
func Resolve(ctx context.Context, request Request) (*Result, error) {
	c, err := newCall(&request)
	if err != nil {
		return nil, err
	}
	resolution, err := c.resolve(ctx, request.state(), c.options)
	if err != nil {
		return nil, err
	}
	return resultOf(resolution, nil), nil
}

// call is what all the resolutions behind one call share: catalogs, policy and budget.
type call struct {
	setting *intake.Setting
	options parts.Options
}

func newCall(request *Request) (call, error) {
	if request.OnOutage != "" && request.OnOutage != OutageOmit && request.OnOutage != OutageHold {
		return call{}, fmt.Errorf("%w: unknown outage policy %q", ErrInvalidRequest, request.OnOutage)
	}
	setting, err := intake.NewSetting(intake.Policy{
		Namespace: request.Namespace, Hold: request.OnOutage == OutageHold, NoAdoption: request.NoAdoption,
		FailForward: request.FailForward, ProvidedAPIs: request.ProvidedAPIs, AvoidChannels: request.AvoidChannels, Refuse: allOf(request.Rules),
	}, request.Catalogs)
	if err != nil {
		return call{}, fmt.Errorf("%w: %w", ErrInvalidRequest, err)
	}
	return call{setting, parts.Options{SATOnly: request.SATOnly, Deadline: deadline(request.Budget)}}, nil
}

// deadline returns when a budget that starts now runs out, or zero if it never does.
func deadline(budget time.Duration) time.Time {
	if budget == NoLimit {
		return time.Time{}
	}
	return time.Now().Add(cmp.Or(budget, simulate.DefaultBudget))
}

// resolve is the pipeline: intake, and then graph, decide and diagnose for each part.
func (c call) resolve(ctx context.Context, s state, options parts.Options) (*parts.Resolution, error) {
	subscriptions, installs := make([]intake.Subscription, len(s.subscriptions)), make([]intake.Install, len(s.installed))
	for i := range subscriptions {
		subscriptions[i].Spec = s.subscriptions[i].spec()
	}
	for i, in := range s.installed {
		installs[i].CSV = intake.CSV{Bundle: in.Bundle, Replaces: in.Replaces, Failed: in.Failed, NotUpgradeable: in.NotUpgradeable}
	}
	ns, err := intake.Read(c.setting, subscriptions, installs)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidRequest, err)
	}
	return parts.Resolve(ctx, ns, options)
}

func allOf(rules []Rule) Rule {
	if len(rules) == 0 {
		return nil
	}
	return func(b *catalog.Bundle) error {
		for _, rule := range rules {
			if rule == nil {
				continue
			}
			if err := rule(b); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *Subscription) spec() intake.Spec {
	return intake.Spec{
		Name: s.Name, Created: s.Created, Catalog: s.Catalog, Package: s.Package, Channel: s.Channel, StartingCSV: s.StartingCSV,
		VersionRange: s.VersionRange, CurrentCSV: s.CurrentCSV, InstalledCSV: s.InstalledCSV, Err: s.Err,
	}
}

func subscriptionOf(s intake.Spec) Subscription {
	return Subscription{
		Name: s.Name, Created: s.Created, Catalog: s.Catalog, Package: s.Package, Channel: s.Channel, StartingCSV: s.StartingCSV,
		VersionRange: s.VersionRange, CurrentCSV: s.CurrentCSV, InstalledCSV: s.InstalledCSV, Err: s.Err,
	}
}
