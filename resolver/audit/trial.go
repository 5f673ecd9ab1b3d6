package audit

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/rebuild"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// try audits the catalog with the entries put in a channel. It reports whether that leaves
// the channel valid, frees the stranded users, and gives neither opm nor any user a new complaint.
//
// Only a package that can bring in the edited one could notice, so it rebuilds just
// those and what they can bring in.
func (r *reporter) try(ctx context.Context, s stranding, entries []catalog.EntrySpec) (bool, error) {
	affected := reachable(r.links().dependents, r.pkg)
	var builder catalog.Builder
	for _, name := range reachable(r.links().providers, affected...) {
		if name == r.pkg {
			r.declareEdited(&builder, s.channel, entries)
		} else if r.Catalog.Package(name) != nil {
			declare(&builder, r.Catalog, name, nil)
		}
	}
	edited := r.Request
	edited.Catalog = builder.Build()
	if c := channelIn(edited.Catalog, r.pkg, s.channel); c == nil || c.Err() != nil || r.addsProblem(edited.Catalog) {
		return false, nil //nolint:nilerr // An invalid channel is the trial's answer.
	}
	for _, name := range affected {
		if r.outcomes[name] == nil {
			continue // it is only in the background
		}
		before, err := r.outcomes[name]()
		if err != nil {
			return false, err
		}
		users := edited.users(name)
		if name == r.pkg {
			for _, u := range s.users {
				users = append(users, user{channel: u.channel, bundle: u.bundle})
			}
		}
		after, err := edited.followAll(ctx, name, r.budget, users)
		if err != nil {
			return false, err
		}
		r.tried += len(users)
		stranded := func(u user) bool { return after.has[failureKey{finding.Stranded, u.channel, u.bundle.Name()}] }
		if r.addsRefusal(name, before, after) || name == r.pkg && (slices.ContainsFunc(s.users, stranded) || r.addsFailingUpgrade(ctx, after)) {
			return false, nil
		}
	}
	return true, nil
}

func (r *reporter) addsRefusal(pkg string, before, after *outcomes) bool {
	return slices.ContainsFunc(after.refused, func(f failure) bool {
		if before.has[f.key()] {
			return false
		}
		// An entry that is brought back was not installable without the edit either.
		c := channelIn(r.Catalog, pkg, f.channel)
		return f.code != finding.Uninstallable || c != nil && c.Err() == nil && c.Bundle(f.bundle.Name()) != nil
	})
}

// addsFailingUpgrade reports whether users would take an upgrade that neither catalog has, and that fails.
func (r *reporter) addsFailingUpgrade(ctx context.Context, after *outcomes) bool {
	// A rebuilt bundle has no source to get its manifests from.
	original := func(b *catalog.Bundle) *catalog.Bundle {
		for _, p := range []*catalog.Package{r.Catalog.Package(r.pkg), r.Since.Package(r.pkg)} {
			if p != nil && p.Bundle(b.Name()) != nil {
				return p.Bundle(b.Name())
			}
		}
		return b
	}
	present := keysOf(r.now.upgrades())
	return slices.ContainsFunc(after.upgrades(), func(u upgrade) bool {
		return !present[u.key()] && !r.judge.older[u.key()] &&
			slices.ContainsFunc(r.judge.of(ctx, upgrade{original(u.from), original(u.to)}).faults, (*fault).fails)
	})
}

func (r *reporter) addsProblem(edited *catalog.Snapshot) bool {
	// Messages may differ in a rebuilt package, which has no files.
	place := func(p catalog.Problem) problemKey {
		return problemKey{reason: p.Reason, channel: p.Channel, bundle: p.Bundle}
	}
	known := map[problemKey]bool{}
	for _, p := range slices.Concat(r.problems[r.pkg], r.olderProblems[r.pkg]) {
		known[place(p)] = true
	}
	return slices.ContainsFunc(edited.Problems(), func(p catalog.Problem) bool { return p.Package == r.pkg && !known[place(p)] })
}

// declareEdited adds the package with the entries in the channel. What it then lacks comes from the older catalog.
func (r *reporter) declareEdited(builder *catalog.Builder, channel string, entries []catalog.EntrySpec) {
	p, before := r.Catalog.Package(r.pkg), r.Since.Package(r.pkg)
	if p == nil {
		declare(builder, r.Since, r.pkg, nil)
		return
	}
	spec, replaced := catalog.ChannelSpec{Package: r.pkg, Name: channel, Entries: slices.Clone(entries)}, map[string]bool{}
	for _, entry := range entries {
		replaced[entry.Name] = true
		if p.Bundle(entry.Name) == nil {
			builder.AddBundle(rebuild.Bundle(before.Bundle(entry.Name)))
		}
	}
	c := p.Channel(channel)
	if c != nil {
		spec.Entries = append(spec.Entries, slices.DeleteFunc(c.Entries(), func(e catalog.EntrySpec) bool { return replaced[e.Name] })...)
		if r.declaredWrongly(c) {
			spec.Err = c.Err()
		}
	}
	declare(builder, r.Catalog, r.pkg, c)
	builder.AddChannel(spec)
}

// declare adds all of a package that bears on resolution, less one channel.
func declare(builder *catalog.Builder, s *catalog.Snapshot, pkg string, except *catalog.Channel) {
	p := s.Package(pkg)
	spec := catalog.PackageSpec{Name: p.Name()}
	if p.DefaultChannel() != nil {
		spec.DefaultChannel = p.DefaultChannel().Name()
	}
	builder.AddPackage(spec)
	for _, c := range p.Channels() {
		if c != except {
			builder.AddChannel(catalog.ChannelSpec{Package: p.Name(), Name: c.Name(), Entries: c.Entries(), Err: c.Err()})
		}
	}
	for _, b := range p.Bundles() {
		builder.AddBundle(rebuild.Bundle(b))
	}
	var deprecated []string // OLM v1 ranks by these
	for _, d := range s.Declared(pkg) {
		if d.Deprecated {
			deprecated = append(deprecated, d.Bundle.Name())
		}
	}
	builder.AddDeprecationList(pkg, deprecated, catalog.Position{})
}

// declaredWrongly reports whether a channel is invalid for more than its edges, as when it is declared
// twice. No edit to them would cure that. Its entries alone must then give another error, or none.
func (r *reporter) declaredWrongly(c *catalog.Channel) bool {
	if c.Err() == nil {
		return false
	}
	var builder catalog.Builder
	builder.AddPackage(catalog.PackageSpec{Name: r.pkg})
	builder.AddChannel(catalog.ChannelSpec{Package: r.pkg, Name: c.Name(), Entries: c.Entries()})
	alone := channelIn(builder.Build(), r.pkg, c.Name())
	return alone == nil || alone.Err() == nil || alone.Err().Error() != c.Err().Error()
}
