package catalog

import (
	"cmp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/bulkhead/bulkhead/internal/document"
)

// Declared is a bundle as its catalog declares it, before any of the validation
// that OLM v0 applies. OLM v1 reads a catalog in this way.
type Declared struct {
	Bundle *Bundle
	// Versioned says that it has a version, with no release field beside it that is not a string.
	Versioned bool
	// Deprecated says that the package's last list of deprecations names it.
	Deprecated bool
	// Edges has one for each entry of its name, by channel.
	Edges []Edge
}

// Edge is a channel's entry for a bundle. A skipRange that does not parse is empty.
type Edge struct {
	Channel   string
	Replaces  string
	Skips     []string
	SkipRange Range
}

// Declared returns every declaration of a bundle in the named package, by name.
// No fault hides one: the package may be undeclared, its channels invalid, and
// the bundle spoiled or declared twice.
func (s *Snapshot) Declared(pkg string) []Declared {
	p := cmp.Or(s.byName[pkg], s.undeclared[pkg])
	if p == nil {
		return nil
	}
	p.declared.once.Do(p.listDeclared)
	return p.declared.list
}

// AddDeprecationList records which bundles one olm.deprecations object names, for
// [Snapshot.Declared]. The last list by position stands. A package that is given
// none has the bundles of all its notices.
func (b *Builder) AddDeprecationList(pkg string, bundles []string, at Position) {
	b.edit(pkg, itemFootprint+namesFootprint(bundles, referenceFootprint), func(d *draft) {
		if d.deprecationList == nil || at.compare(d.deprecationList.at) >= 0 {
			d.deprecationList = &deprecationList{at, slices.Clone(bundles)}
		}
	})
}

type deprecationList struct {
	at      Position
	bundles []string
}

// declarations is what validation drops from a package. In a valid one it is little.
type declarations struct {
	bundles    []*Bundle     // those whose name has several declarations
	channels   []ChannelSpec // those whose name, or an entry's, has several
	deprecated []string      // sorted

	once sync.Once
	list []Declared
}

// keepDeclared saves what validating the draft is about to drop.
func (d *draft) keepDeclared() *declarations {
	kept := new(declarations)
	bundles, channels := make(map[string]int, len(d.bundles)), map[string]int{}
	for _, b := range d.bundles {
		bundles[b.name]++
	}
	for _, b := range d.bundles {
		if bundles[b.name] > 1 {
			kept.bundles = append(kept.bundles, b)
		}
	}
	for _, c := range d.channels {
		channels[c.Name]++
		for i := 1; i < len(c.Entries); i++ {
			if c.Entries[i].Name == c.Entries[i-1].Name {
				channels[c.Name]++
			}
		}
	}
	for _, c := range d.channels {
		if channels[c.Name] > 1 || c.Name == "" {
			kept.channels = append(kept.channels, c)
		}
	}
	for _, notice := range d.deprecations {
		if notice.Bundle != "" {
			kept.deprecated = append(kept.deprecated, notice.Bundle)
		}
	}
	if d.deprecationList != nil {
		kept.deprecated = d.deprecationList.bundles
	}
	slices.Sort(kept.deprecated)
	return kept
}

// keepUndeclared holds on to the bundles of a package that has no declaration of its own.
func (s *Snapshot) keepUndeclared(d *draft) {
	if len(d.bundles) == 0 {
		return
	}
	if s.undeclared == nil {
		s.undeclared = map[string]*Package{}
	}
	kept := d.keepDeclared()
	kept.bundles, kept.channels = d.bundles, d.channels
	s.undeclared[d.name] = &Package{name: d.name, declared: kept}
}

func (p *Package) listDeclared() {
	kept, edges, ranges := p.declared, map[string][]Edge{}, rangeTable{}
	add := func(bundle string, edge Edge, skipRange *Range) {
		if skipRange != nil {
			edge.SkipRange = *skipRange
		}
		edges[bundle] = append(edges[bundle], edge)
	}
	dropped := map[string]bool{}
	for _, c := range kept.channels {
		dropped[c.Name] = true
		for _, e := range c.Entries {
			skipRange, _ := ranges.parse(e.SkipRange) // one that does not parse is ignored
			add(e.Name, Edge{Channel: c.Name, Replaces: e.Replaces, Skips: e.Skips}, skipRange)
		}
	}
	for _, c := range p.channels {
		for _, e := range c.entries {
			if !dropped[c.name] {
				add(e.bundle.name, Edge{Channel: c.name, Replaces: e.replaces, Skips: e.skips}, e.skipRange)
			}
		}
	}

	bundles := slices.Clone(kept.bundles)
	clear(dropped)
	for _, b := range bundles {
		dropped[b.name] = true
	}
	for _, b := range p.bundles {
		if placeholder := b.metadata == nil; !placeholder && !dropped[b.name] {
			bundles = append(bundles, b)
		}
	}
	slices.SortFunc(bundles, func(a, b *Bundle) int {
		return cmp.Or(compareBundleNames(a, b), a.version().Compare(b.version()), cmp.Compare(a.image, b.image))
	})
	kept.list = make([]Declared, len(bundles))
	for i, b := range bundles {
		_, deprecated := slices.BinarySearch(kept.deprecated, b.name)
		slices.SortStableFunc(edges[b.name], func(a, b Edge) int { return cmp.Compare(a.Channel, b.Channel) })
		kept.list[i] = Declared{Bundle: b, Versioned: b.versioned && b.releaseIsText(), Deprecated: deprecated, Edges: edges[b.name]}
	}
}

func (b *Bundle) releaseIsText() bool {
	value, _ := b.Property(typePackage)
	var identity struct {
		Release *string `json:"release"`
	}
	return json.Unmarshal([]byte(value), &identity, document.Caseless) == nil
}
