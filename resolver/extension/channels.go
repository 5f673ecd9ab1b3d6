package extension

import (
	"maps"
	"path"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// CanName reports whether a ClusterExtension may name a channel. Its CRD refuses capitals and underscores.
func CanName(channel string) bool { return isSubdomain(channel) }

// OtherChannels returns those to which an extension could move, default channels first. The second
// list has those that give up stability. One that names no channel is on all of them already.
func (r *Request) OtherChannels(e Extension) (stable, unstable []string) {
	var packages []*catalog.Package
	for _, c := range r.Selected(e) {
		if c.Usable() && c.Snapshot.Package(e.Package) != nil {
			packages = append(packages, c.Snapshot.Package(e.Package))
		}
	}
	for _, name := range r.channelsOf(&e) {
		isDefault := func(p *catalog.Package) bool { return p.DefaultChannel() != nil && p.DefaultChannel().Name() == name }
		leavesStable := func(p *catalog.Package) bool { return p.Unstable(name) && !slices.ContainsFunc(e.Channels, p.Unstable) }
		avoids := func(pattern string) bool {
			matches, _ := path.Match(pattern, name) // a malformed pattern matches nothing
			return matches
		}
		switch {
		case len(e.Channels) == 0 || slices.Equal(e.Channels, []string{name}) || !CanName(name) || slices.ContainsFunc(r.AvoidChannels, avoids):
		case slices.ContainsFunc(packages, isDefault):
			stable = slices.Insert(stable, 0, name)
		case slices.ContainsFunc(packages, leavesStable):
			unstable = append(unstable, name)
		default:
			stable = append(stable, name)
		}
	}
	return stable, unstable
}

// channelsOf returns the channels that hold a bundle on offer, sorted.
func (r *Request) channelsOf(e *Extension) []string {
	channels := map[string]bool{}
	for d := range r.offers(e) {
		for _, edge := range d.Edges {
			channels[edge.Channel] = true
		}
	}
	return slices.Sorted(maps.Keys(channels))
}
