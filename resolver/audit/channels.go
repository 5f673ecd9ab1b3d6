package audit

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// findRescue returns the best channel in which the user of a removed one ends up to date,
// with no upgrade that fails, or "". The default channel comes first, and unstable ones last.
func (r *reporter) findRescue(ctx context.Context, u user) (string, error) {
	p, channels := r.Catalog.Package(r.pkg), validChannels(r.Catalog, r.pkg)
	rank := func(c *catalog.Channel) int {
		switch {
		case c == p.DefaultChannel():
			return 0
		case p.LeavesStable(u.channel, c.Name()):
			return 2
		}
		return 1
	}
	slices.SortStableFunc(channels, func(a, b *catalog.Channel) int { return rank(a) - rank(b) })
	for _, c := range channels {
		start, err := r.others.follow(ctx, user{channel: c.Name(), bundle: u.bundle})
		if err != nil {
			return "", err
		}
		if start.stranded == nil && !slices.ContainsFunc(r.judge.ahead(ctx, start), (*fault).fails) {
			return c.Name(), nil
		}
	}
	return "", nil
}

// switchTo returns the remedy that moves a subscription between two channels, or nil if there is none to move to.
func (r *reporter) switchTo(from, to string) *resolver.Remedy {
	if to == "" {
		return nil
	}
	remedy := &resolver.Remedy{Kind: resolver.RemedyChannel, Subscription: resolver.Subscription{Package: r.pkg, Channel: to}}
	if r.Catalog.Package(r.pkg).LeavesStable(from, to) {
		remedy.Unstable = []string{to}
	}
	return remedy
}

// closedChannels reports each new channel that the head of no older one can enter, as that head was or as it is now.
func (r *reporter) closedChannels(ctx context.Context) (findings []finding.Finding, err error) {
	var heads []*catalog.Bundle
	for _, was := range validChannels(r.Since, r.pkg) {
		heads = append(heads, was.Head())
		if is := channelIn(r.Catalog, r.pkg, was.Name()); is != nil && is.Err() == nil {
			heads = append(heads, is.Head())
		}
	}
	for _, c := range validChannels(r.Catalog, r.pkg) {
		if heads == nil || channelIn(r.Since, r.pkg, c.Name()) != nil {
			continue
		}
		open, err := r.anyEnters(ctx, heads, c)
		if err != nil {
			return nil, err
		}
		if open {
			continue
		}
		highest := slices.MaxFunc(heads, versions.Compare)
		outside := stranding{channel: c.Name(), users: []user{{channel: c.Name(), bundle: highest}}, ends: []*catalog.Bundle{highest}}
		fix, err := r.firstThatWorks(ctx, outside, r.newEdges(outside, c))
		if err != nil {
			return nil, err
		}
		if fix.entries == nil {
			fix.words = "if they are meant to switch, give one of its entries an edge from such a head"
		}
		f, _ := r.finding(finding.ClosedChannel, resolver.SeverityWarning, c.Name(), nil)
		f.Action.Entries = fix.entries
		span := r.scale("").AnyOf(r.scale("").Sorted(slice.Map(heads, (*catalog.Bundle).Name)))
		findings = append(findings, worded(f, "no present user can switch to this new channel: they end on "+span+", from which it has no upgrade", fix.words))
	}
	return findings, nil
}

func (r *reporter) anyEnters(ctx context.Context, bundles []*catalog.Bundle, c *catalog.Channel) (bool, error) {
	for _, b := range bundles {
		start, err := r.others.follow(ctx, user{channel: c.Name(), bundle: b})
		if err != nil {
			return false, err
		}
		stop := start.stranded
		if c.Bundle(b.Name()) != nil || stop == nil || stop.reason != resolver.ReasonNoUpgradePath || stop.installed != b {
			return true, nil
		}
	}
	return false, nil
}
