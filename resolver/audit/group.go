package audit

import (
	"cmp"
	"context"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// groupKey is equal for the failures that share a finding.
type groupKey struct {
	code            finding.Code
	channel         string
	atHead, inOlder bool
	// upgrade is the bundle that a faulty upgrade leads to.
	upgrade *catalog.Bundle

	reason resolver.Reason
	// What tells the refusals of one reason apart:
	missing          finding.Reference
	contestedPackage string
	contestedAPI     catalog.API
	withdrawn        bool              // of an ineligible bundle, which is otherwise spoiled
	deadEnd          resolver.FactKind // the kind of its cause
	rescue           string            // the channel to switch to, from one that is gone
}

// failureGroup is the failures of one finding.
type failureGroup struct {
	groupKey
	failures []failure
}

func (r *reporter) group(ctx context.Context, failures []failure) (groups []failureGroup, err error) {
	deadEnds, err := r.deadEndCauses(ctx, failures)
	if err != nil {
		return nil, err
	}
	keys := make(map[failure]groupKey, len(failures))
	for _, f := range failures {
		key := r.keyOf(f)
		key.deadEnd = deadEnds[f.refusal]
		if key.reason == resolver.ReasonChannelNotFound {
			if key.rescue, err = r.findRescue(ctx, f.user); err != nil {
				return nil, err
			}
		}
		keys[f] = key
	}
	for _, same := range group.By(failures, func(f failure) groupKey { return keys[f] }) {
		groups = append(groups, failureGroup{keys[same[0]], same})
	}
	return groups, nil
}

func (r *reporter) keyOf(f failure) groupKey {
	key := groupKey{code: f.code, channel: f.channel, atHead: f.atHead, inOlder: f.inOlder}
	if f.fault != nil {
		key.upgrade = f.fault.to
		return key
	}
	key.reason = f.refusal.reason
	switch obstacle := f.refusal.obstacle; {
	case key.reason == resolver.ReasonIneligible && f.refusal.installed != nil:
		key.withdrawn = channelIn(r.Catalog, r.pkg, f.channel).BestSuccessor(f.refusal.installed).Withdrawn()
	case key.reason == resolver.ReasonIneligible:
		key.withdrawn = f.bundle.Withdrawn()
	case obstacle == nil:
	case len(obstacle.Missing) > 0:
		key.missing = providerOf(obstacle.Missing)
	default:
		key.contestedPackage, key.contestedAPI = obstacle.Package, obstacle.API
	}
	return key
}

// The kinds of a missing provider, as a finding's Cause.
const (
	kindPackage     = "Package"
	kindAPIGroup    = "APIGroup" // one operator mostly provides all of a group
	kindRequirement = "Requirement"
)

// providerOf names the first package that is missing or, with none, the first of the rest.
func providerOf(missing []*catalog.Requirement) finding.Reference {
	for _, requirement := range missing {
		if pkg, _ := requirement.Target(); pkg != "" {
			return finding.Reference{Kind: kindPackage, Name: pkg}
		}
	}
	if _, api := missing[0].Target(); api != (catalog.API{}) {
		return finding.Reference{Kind: kindAPIGroup, Name: cmp.Or(api.Group, "core")}
	}
	return finding.Reference{Kind: kindRequirement, Name: missing[0].String()}
}

// mostDiagnosed is how many dead ends of one channel are told apart. Each costs a pass over it.
const mostDiagnosed = 100

// deadEndCauses returns the kind of cause of each dead end, in the channels that have several but not too many.
func (r *reporter) deadEndCauses(ctx context.Context, failures []failure) (map[*refusal]resolver.FactKind, error) {
	causes := map[*refusal]resolver.FactKind{}
	for _, inChannel := range group.By(failures, func(f failure) string { return f.channel }) {
		var refusals []*refusal
		for _, f := range inChannel {
			if f.refusal != nil && f.refusal.reason == resolver.ReasonNoUpgradePath && f.refusal.request != nil {
				refusals = append(refusals, f.refusal)
			}
		}
		ends := group.By(refusals, func(end *refusal) *catalog.Bundle { return end.installed })
		if len(ends) == 1 || len(ends) > mostDiagnosed {
			continue
		}
		for _, same := range ends {
			explanation, err := r.explain(ctx, *same[0].request)
			if err != nil {
				return nil, err
			}
			for _, end := range same {
				causes[end] = explanation.Facts[len(explanation.Facts)-1].Kind
			}
		}
	}
	return causes, nil
}
