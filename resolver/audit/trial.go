package audit

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/rebuild"
)

// try audits the catalog with the entries put in a channel. It reports whether that
// frees the stranded users, and gives neither opm nor another user a new complaint.
//
// Only a package that can bring in the edited one could notice, so it rebuilds just
// those and what they can bring in.
func (r *reporter) try(ctx context.Context, s stranding, entries []catalog.EntrySpec) (bool, error) {
	affected := reach(r.links().dependents, r.pkg)
	var builder catalog.Builder
	for _, name := range reach(r.links().providers, affected...) {
		if name == r.pkg {
			r.declareEdited(&builder, s.channel, entries)
		} else if p := r.audited.Package(name); p != nil {
			declare(&builder, p, nil)
		}
	}
	edited := r.world
	edited.audited = builder.Build()
	if r.addsProblem(edited.audited) {
		return false, nil
	}
	for _, name := range affected {
		if r.surveys[name] == nil {
			continue // it is only in the background
		}
		before, err := r.surveys[name]()
		if err != nil {
			return false, err
		}
		after, err := edited.survey(ctx, name, r.allowance)
		if err != nil {
			return false, err
		}
		r.tried += after.users
		stranded := func(user string) bool { return after.suffered[victim{CodeStranded, s.channel, user}] }
		if name == r.pkg && slices.ContainsFunc(s.users, stranded) || r.addsHarm(name, before, after) {
			return false, nil
		}
	}
	return true, nil
}

func (r *reporter) addsHarm(pkg string, before, after *survey) bool {
	return slices.ContainsFunc(after.harms, func(h harm) bool {
		if h.refusal == nil || before.suffered[h.victim] {
			return false
		}
		// An entry that is brought back was not installable without the edit either.
		c := r.channel(pkg, h.channel)
		return h.code == CodeStranded || c != nil && c.Err() == nil && c.Bundle(h.bundle) != nil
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

// declareEdited adds the package as Finding.Edit describes it.
func (r *reporter) declareEdited(builder *catalog.Builder, channel string, entries []catalog.EntrySpec) {
	p, before := r.audited.Package(r.pkg), r.older.Package(r.pkg)
	if p == nil {
		declare(builder, before, nil)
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
		spec.Err = faultBeyondEdges(c)
	}
	declare(builder, p, c)
	builder.AddChannel(spec)
}

// declare adds all of a package that bears on resolution, less one channel.
func declare(builder *catalog.Builder, p *catalog.Package, except *catalog.Channel) {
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
}

// faultBeyondEdges returns a channel's error if its entries alone do not cause it,
// as when it is declared twice. No edit to them would cure that.
func faultBeyondEdges(c *catalog.Channel) error {
	if c.Err() == nil {
		return nil
	}
	const pkg = "alone"
	var builder catalog.Builder
	builder.AddPackage(catalog.PackageSpec{Name: pkg})
	builder.AddChannel(catalog.ChannelSpec{Package: pkg, Name: c.Name(), Entries: c.Entries()})
	if err := channelIn(builder.Build(), pkg, c.Name()).Err(); err != nil && err.Error() == c.Err().Error() {
		return nil
	}
	return c.Err()
}
