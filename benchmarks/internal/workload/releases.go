package workload

import (
	"cmp"
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
)

// Releases returns a catalog as that many successive cluster versions have it, and
// namespaces of that many operators, each installed at any entry of any channel.
// Every version retires a share of the channels other than default ones, first
// to last, so that their users must switch. The last version has none left.
func (c Catalog) Releases(tb testing.TB, versions, namespaces, each int) ([]Catalog, Workload) {
	config, err := declcfg.LoadFS(tb.Context(), c.FS)
	if err != nil {
		tb.Fatal(err)
	}
	g, operators := newGenerator(tb), renamed(config, "")
	slices.SortFunc(operators, func(a, b *operator) int { return cmp.Compare(a.Name, b.Name) })
	var releases []Catalog
	for version := range versions {
		var aged []*operator
		for _, o := range operators {
			aged = append(aged, o.retiring((len(o.channels)-1)*version/(versions-1)))
		}
		c.FS = asJSON.save(tb, c.ID.Name, aged).FS
		releases = append(releases, c)
	}
	w := Workload{Catalogs: releases[:1]}
	for i := range namespaces {
		ns := newNamespace("fleet", i)
		for _, o := range g.Perm(len(operators))[:each] {
			g.place(&ns, c.ID, operators[o], followed)
		}
		w.Namespaces = append(w.Namespaces, ns)
	}
	return releases, w
}

// retiring returns a copy without that many channels, or the bundles that only they had.
func (o operator) retiring(channels int) *operator {
	kept := map[string]bool{}
	o.channels = slices.DeleteFunc(slices.Clone(o.channels), func(c declcfg.Channel) bool {
		if c.Name != o.DefaultChannel && channels > 0 {
			channels--
			return true
		}
		for _, e := range c.Entries {
			kept[e.Name] = true
		}
		return false
	})
	o.bundles = slices.DeleteFunc(slices.Clone(o.bundles), func(b declcfg.Bundle) bool { return !kept[b.Name] })
	return &o
}
