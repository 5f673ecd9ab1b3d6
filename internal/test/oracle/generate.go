package oracle

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
)

// Options shape the worlds that Generate makes.
type Options struct {
	// Portable keeps to what OLM and opm accept and read as we do: valid catalogs
	// that have not failed, one sound subscription to a package with its channel
	// named, skipRanges that only lead up, and no adoption, version ranges,
	// caller's rules or outside APIs. Its namespace may still be unsatisfiable.
	Portable bool
	// Outage fails at least one catalog, and leaves at least one. Portable overrides it.
	Outage bool
}

// The namespaces of generated worlds and of their global catalogs.
const (
	LocalNamespace  = "team"
	GlobalNamespace = "olm"
)

const maxVersion = 5

type generator struct {
	*rand.Rand
	Options
	packages []string
	// density is the chance, in percent, of each of a bundle's possible requirements.
	density int
}

func (g generator) chance(percent int) bool { return g.IntN(100) >= 100-percent }

// quirk is a chance of something that a portable world never has.
func (g generator) quirk(percent int) bool { return !g.Portable && g.chance(percent) }

func oneOf[T any](g generator, list ...T) T { return list[g.IntN(len(list))] }

func newGenerator(r *rand.Rand, options Options, packages int) generator {
	return generator{r, options, []string{"ant", "bee", "cat", "dog", "eel"}[:packages], 10 + r.IntN(35)}
}

// Generate returns a small world in which few packages compete for few APIs.
// It depends on nothing but its arguments.
func Generate(r *rand.Rand, options Options) World {
	g := newGenerator(r, options, 2+r.IntN(4))
	w := World{Namespace: LocalNamespace, NoAdoption: g.quirk(10), FailForward: g.quirk(30), Hold: g.quirk(40)}
	count := 1 + g.IntN(3)
	outage := options.Outage && !options.Portable
	if outage {
		count++
	}
	for i, name := range g.Perm(count) {
		c := Catalog{
			ID:       catalog.ID{Namespace: oneOf(g, GlobalNamespace, LocalNamespace), Name: fmt.Sprint("source", name)},
			Priority: g.IntN(3) - 1, Packages: g.catalogContent(),
			Failed: outage && (i == count-1 || i > 0 && g.chance(30)),
		}
		c.Loading = c.Failed && g.chance(10)
		w.Catalogs = append(w.Catalogs, c)
	}
	if g.quirk(15) {
		w.Outside = []catalog.API{g.api()}
	}
	for _, name := range g.packages {
		g.populate(&w, name)
		if g.quirk(15) {
			g.populate(&w, name)
		}
	}
	for i, name := range g.Perm(len(w.Subscriptions)) {
		w.Subscriptions[i].Name = fmt.Sprint("sub", name)
	}
	return w
}

// Content returns arbitrary packages for a catalog of a generated world.
func Content(r *rand.Rand) []Package {
	g := newGenerator(r, Options{Portable: r.IntN(2) == 0}, 5)
	g.density = r.IntN(20)
	return g.catalogContent()
}

func (g generator) catalogContent() (packages []Package) {
	for i, name := range g.packages {
		if g.chance(70) || len(packages) == 0 && i == len(g.packages)-1 {
			packages = append(packages, g.operator(name))
		}
	}
	return packages
}

func bundleName(pkg string, version int) string { return fmt.Sprintf("%s.v%d.0.0", pkg, version) }

func (g generator) operator(name string) Package {
	p := Package{Name: name}
	var used []int
	for _, i := range g.Perm(3)[:oneOf(g, 1, 1, 2, 2, 3)] {
		versions := g.Perm(maxVersion)[:1+g.IntN(4)]
		if !g.quirk(8) {
			slices.Sort(versions)
		}
		p.Channels = append(p.Channels, Channel{[]string{"alpha", "fast", "stable"}[i], g.entries(name, versions)})
		used = append(used, versions...)
	}
	p.DefaultChannel = p.Channels[0].Name
	slices.Sort(used)
	for _, version := range slices.Compact(used) {
		p.Bundles = append(p.Bundles, g.bundle(name, version))
	}
	return p
}

// entries chains the versions, oldest first.
func (g generator) entries(pkg string, versions []int) []Entry {
	var entries []Entry
	for i, version := range versions {
		e := Entry{Name: bundleName(pkg, version)}
		switch {
		case i == 0 && version > 0 && g.chance(40) && !slices.Contains(versions, version-1):
			e.Replaces = bundleName(pkg, version-1)
		case i == 0:
		case g.chance(15):
			e.Replaces, e.Skips = entries[i-1].Replaces, []string{entries[i-1].Name}
		default:
			e.Replaces = entries[i-1].Name
		}
		if i > 0 && g.quirk(10) {
			e.Skips = append(e.Skips, entries[g.IntN(i)].Name)
		}
		if g.quirk(8) {
			e.SkipRange = g.versionRange()
		} else if g.chance(35) {
			e.SkipRange = fmt.Sprintf(">=%d.0.0 <%d.0.0", g.IntN(2), version)
		}
		entries = append(entries, e)
	}
	if last := len(entries) - 1; last > 0 && g.quirk(6) {
		// A second head, no head, or a cycle below the head.
		if g.chance(40) {
			entries[last].Replaces, entries[last].Skips = "", nil
		} else {
			entries[0].Replaces = entries[1+g.IntN(last)].Name
		}
	}
	return entries
}

func apiOf(kind string) catalog.API {
	return catalog.API{Group: "example.test", Version: "v1", Kind: strings.ToUpper(kind[:1]) + kind[1:]}
}

func (g generator) api() catalog.API {
	if g.chance(25) {
		return apiOf(oneOf(g, "hive", "nest"))
	}
	return apiOf(oneOf(g, g.packages...))
}

func (g generator) label() string { return oneOf(g, "red", "blue") }

func (g generator) versionRange() string {
	if g.quirk(3) {
		return "latest"
	}
	return fmt.Sprintf(oneOf(g, ">=%d.0.0", ">=%d.0.0", "<=%d.0.0", "<=%d.0.0", "!=%d.0.0", "%d.0.0"), g.IntN(maxVersion))
}

func (g generator) bundle(pkg string, version int) Bundle {
	b := Bundle{Package: pkg, Name: bundleName(pkg, version), Version: fmt.Sprintf("%d.0.0", version), Withdrawn: g.chance(3), Refused: g.quirk(3)}
	if g.chance(80) {
		b.APIs = append(b.APIs, apiOf(pkg))
	}
	if api := g.api(); g.chance(25) && !slices.Contains(b.APIs, api) {
		b.APIs = append(b.APIs, api)
	}
	if g.chance(25) {
		b.Labels = append(b.Labels, g.label())
	}
	for range 3 {
		if !g.chance(g.density) {
			continue
		}
		r := g.requirement(0)
		r.Constraint = len(r.Parts) > 0 || g.chance(10)
		if !slices.ContainsFunc(b.Requires, func(other Requirement) bool { return reflect.DeepEqual(r, other) }) {
			b.Requires = append(b.Requires, r)
		}
	}
	return b
}

func (g generator) requirement(depth int) Requirement {
	switch {
	case depth < 2 && g.chance(12):
		r := Requirement{Kind: oneOf(g, NeedsAll, NeedsAny, NeedsNone)}
		for range 1 + g.IntN(2) {
			r.Parts = append(r.Parts, g.requirement(depth+1))
		}
		return r
	case g.chance(10):
		return Requirement{Kind: NeedsLabel, Label: g.label()}
	case g.chance(50):
		return Requirement{Kind: NeedsPackage, Package: oneOf(g, g.packages...), Range: g.versionRange()}
	}
	return Requirement{Kind: NeedsAPI, API: g.api()}
}

// populate may give the namespace a subscription to the package, a CSV of it, or both.
func (g generator) populate(w *World, pkg string) {
	c := oneOf(g, w.Catalogs...)
	if c.Failed && g.chance(60) {
		c = w.Catalogs[0]
	}
	p := find(c.Packages, func(p Package) bool { return p.Name == pkg })
	if p == nil {
		if !g.quirk(15) {
			return
		}
		absent := g.operator(pkg)
		p = &absent
	}
	channel := oneOf(g, p.Channels...)
	s := g.subscription(c.ID, pkg, channel)
	subscribed := g.chance(75)
	if g.chance(45) {
		csv := g.install(w, *p, channel)
		switch {
		case g.quirk(20):
		case g.quirk(15):
			s.CurrentCSV, s.InstalledCSV = bundleName(pkg, maxVersion), csv.Name
		case csv.Replaces != "":
			s.CurrentCSV, s.InstalledCSV = csv.Name, csv.Replaces
		default:
			s.CurrentCSV, s.InstalledCSV = csv.Name, csv.Name
		}
	}
	if subscribed {
		w.Subscriptions = append(w.Subscriptions, s)
	}
}

//nolint:gocritic // Cases that look alike are separate draws.
func (g generator) subscription(id catalog.ID, pkg string, channel Channel) Subscription {
	s := Subscription{Created: g.IntN(3), Catalog: id, Package: pkg, Channel: channel.Name, Unreadable: g.quirk(1)}
	if g.chance(20) {
		s.StartingCSV = oneOf(g, channel.Entries...).Name
	} else if g.quirk(3) {
		s.StartingCSV = bundleName(pkg, g.IntN(maxVersion))
	}
	if g.quirk(15) {
		s.Range = g.versionRange()
	}
	switch {
	case g.quirk(25):
		s.Channel = ""
	case g.quirk(2):
		s.Channel = "stabel"
	case g.quirk(2):
		s.Catalog.Name = "gone"
	case g.quirk(2):
		s.Package = oneOf(g, "", pkg+"s")
	}
	return s
}

// install adds a CSV of the package, unless one of that name is there already.
func (g generator) install(w *World, p Package, channel Channel) Installed {
	add := func(csv Installed) {
		if !slices.ContainsFunc(w.Installed, func(other Installed) bool { return other.Name == csv.Name }) {
			w.Installed = append(w.Installed, csv)
		}
	}
	csv := Installed{Bundle: *p.Bundle(oneOf(g, channel.Entries...).Name), NotUpgradeable: g.quirk(6), Failed: g.quirk(30)}
	if g.chance(25) {
		csv.Bundle = g.bundle(p.Name, g.IntN(maxVersion))
	}
	if g.quirk(5) { // as operator-sdk writes a dependency: by package, and by that package's API
		other := oneOf(g, g.packages...)
		csv.Requires = []Requirement{{Kind: NeedsPackage, Package: other, Range: g.versionRange()}, {Kind: NeedsAPI, API: apiOf(other)}}
	}
	if g.Portable {
		csv.Withdrawn = false
	}
	switch {
	case g.quirk(8):
		csv.Package = ""
	case g.quirk(6):
		csv.Package = oneOf(g, "old-"+p.Name, oneOf(g, g.packages...))
	case g.quirk(10):
		previous := g.bundle(p.Name, g.IntN(maxVersion))
		csv.Replaces = previous.Name
		if previous.Name != csv.Name && g.chance(80) {
			old := Installed{Bundle: previous}
			if !g.Portable && g.chance(15) {
				old.Replaces = csv.Name
			}
			add(old)
		}
	}
	add(csv)
	return csv
}
