package workload

import (
	"fmt"

	"github.com/operator-framework/operator-registry/alpha/property"
)

// The dense and tight catalogs draw on the same few package numbers. Package p
// provides API p, and requires packages and APIs that are mostly numbered lower.

func packageName(p int) string { return fmt.Sprintf("p%02d", p) }

func numberedAPI(p int) string {
	return fmt.Sprintf(`{"group":"dense.example","kind":"Kind%d","version":"v1"}`, p)
}

func packageRange(p int, versions string) string {
	return fmt.Sprintf(`{"packageName":%q,"versionRange":%q}`, packageName(p), versions)
}

// tangle describes a small cluster whose operators depend on each other.
type tangle struct {
	packages int
	catalogs []tangledCatalog
	// counts are the equally likely numbers of requirements that a bundle has.
	counts []int
	// require returns a requirement that package p could meet.
	require func(p int) property.Property
}

type tangledCatalog struct {
	name               string
	priority, packages int
}

func dense(g generator) Workload {
	return g.tangled(tangle{
		packages: 20,
		catalogs: []tangledCatalog{{"main", 0, 17}, {"vendor", 10, 6}, {"extra", 0, 7}},
		counts:   []int{0, 0, 1, 1, 1, 1, 2},
		require: func(p int) property.Property {
			v := g.IntN(3)
			low, high := version(v), version(v+2)
			versions := packageRange(p, pick(g, []string{">=" + low, ">=" + low, ">=" + low, "<" + high, ">=" + low + " <" + high, low + " || " + high}))
			switch n := g.IntN(100); {
			case n < 61:
				return raw(property.TypePackageRequired, "%s", versions)
			case n < 78:
				return raw(property.TypeGVKRequired, "%s", numberedAPI(p))
			case n < 85:
				return raw("olm.label.required", `{"label":"tier%d"}`, p%2)
			case n < 93:
				return raw(property.TypeConstraint, `{"any":{"constraints":[{"package":%s},{"gvk":%s}]}}`, versions, numberedAPI(p+1))
			case n < 97:
				return raw(property.TypeConstraint, `{"all":{"constraints":[{"gvk":%s},{"not":{"constraints":[{"package":%s}]}}]}}`,
					numberedAPI(p), packageRange(p, ">="+high))
			default:
				return raw(property.TypeConstraint, `{"cel":{"rule":%q}}`, `properties.exists(p, p.type == "example.grade" && p.value == "gold")`)
			}
		},
	})
}

func tight(g generator) Workload {
	return g.tangled(tangle{
		packages: 12,
		catalogs: []tangledCatalog{{"main", 0, 12}},
		counts:   []int{1, 2},
		require: func(p int) property.Property {
			v := g.IntN(4)
			return raw(property.TypePackageRequired, "%s", packageRange(p, ">="+version(v)+" <"+version(v+1+g.IntN(2))))
		},
	})
}

func (g generator) tangled(t tangle) (w Workload) {
	type offer struct {
		catalog  Catalog
		operator *operator
	}
	offers := map[string][]offer{}
	for _, c := range t.catalogs {
		var operators []*operator
		for _, p := range g.Perm(t.packages)[:c.packages] {
			operators = append(operators, g.tangledOperator(t, p))
		}
		saved := asJSON.save(g.tb, c.name, operators)
		saved.Priority = c.priority
		w.Catalogs = append(w.Catalogs, saved)
		for _, o := range operators {
			offers[o.Name] = append(offers[o.Name], offer{saved, o})
		}
	}
	for i := 0; len(w.Namespaces) < 400; i++ {
		ns := newNamespace("mix", i)
		for _, p := range g.Perm(t.packages)[:pick(g, []int{1, 1, 1, 1, 2, 2, 2, 3, 4})] {
			if choices := offers[packageName(p)]; len(choices) > 0 {
				o := pick(g, choices)
				g.place(&ns, o.catalog.ID, o.operator, pick(g, []state{wanted, wanted, wanted, wanted, wanted, followed, followed, followed, unowned}))
			}
		}
		if len(ns.Subscriptions) > 0 {
			w.Namespaces = append(w.Namespaces, ns)
		}
	}
	return w
}

func (g generator) tangledOperator(t tangle, p int) *operator {
	n := 4 + g.IntN(3)
	o := newOperator(packageName(p), n)
	for b := range n {
		o.add(b, raw(property.TypeGVK, "%s", numberedAPI(p)))
		if p%5 == 0 && g.chance(0.5) { // some versions of different packages exclude each other
			o.add(b, raw(property.TypeGVK, "%s", numberedAPI(100+p%3)))
		}
		if p%4 == 0 {
			o.add(b, raw("olm.label", `{"label":"tier%d"}`, p/4%2))
			o.add(b, raw("example.grade", "%q", pick(g, []string{"gold", "silver"})))
		}
		if p < 3 {
			continue
		}
		for range pick(g, t.counts) {
			provider := g.IntN(p)
			if g.chance(0.07) { // a cycle, or a package that is missing
				provider = g.IntN(2 * t.packages)
			}
			o.add(b, t.require(provider))
		}
	}
	if g.chance(0.6) {
		o.addChannel("fast", 0, n, edges{skipRange: 3 * g.IntN(2)})
		n--
	}
	o.addChannel("stable", 0, n, edges{skips: g.chance(0.4)})
	return o
}
