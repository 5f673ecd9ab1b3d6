package workload

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"
)

// distribution holds the value of a quantity at each of the percentiles.
type distribution [len(percentiles)]float64

var percentiles = [...]float64{0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 100}

// These, and the counts and chances below, are measured on the community catalog.
var (
	bundlesPerPackage  = distribution{1, 1, 2, 4, 7, 10, 13, 20, 33, 51, 70, 109, 222}
	channelsPerPackage = distribution{1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 7, 14, 38}
	apisPerPackage     = distribution{1, 1, 1, 1, 2, 2, 3, 4, 7, 12, 20, 39, 53}
)

// at interpolates the value at a percentile above 0.
func (d distribution) at(p float64) int {
	i, _ := slices.BinarySearch(percentiles[:], p)
	part := (p - percentiles[i-1]) / (percentiles[i] - percentiles[i-1])
	return int(math.Round(d[i-1] + part*(d[i]-d[i-1])))
}

// spread returns n values that cover d evenly, in random order.
func (g generator) spread(d distribution, n int) (values []int) {
	for _, i := range g.Perm(n) {
		values = append(values, d.at(100*(float64(i)+0.5)/float64(n)))
	}
	return values
}

func community(g generator) Workload {
	const packages = 333
	bundles, channels, apis := g.spread(bundlesPerPackage, packages), g.spread(channelsPerPackage, packages), g.spread(apisPerPackage, packages)
	operators := make([]*operator, packages)
	for i := range operators {
		o := g.realistic(bundles[i], channels[i], apis[i], g.chance(0.9))
		minKube, maxOpenShift := g.chance(0.27), g.chance(0.06)
		for b := range o.bundles {
			if minKube {
				o.add(b, raw(property.TypeCSVMetadata, `{"minKubeVersion":"1.%d.0"}`, 19+b/10))
			}
			if maxOpenShift {
				o.add(b, raw("olm.maxOpenShiftVersion", `"4.%d"`, 11+b/10))
			}
		}
		operators[i] = o
	}
	for range 20 {
		g.depend(pick(g, operators), operators)
	}
	for range 8 { // a few pairs provide the same API
		o, api := pick(g, operators), pick(g, operators).api(0)
		for b := range o.bundles {
			o.add(b, property.MustBuild(api))
		}
	}

	c := asJSON.save(g.tb, "community", operators)
	w := Workload{Catalogs: []Catalog{c}}
	for i, o := range operators {
		ns := newNamespace("install", i)
		g.place(&ns, c.ID, o, wanted)
		if g.chance(0.21) {
			ns.Subscriptions[0].Spec.Channel = ""
		}
		w.Namespaces = append(w.Namespaces, ns)
	}
	for i := range 300 {
		ns := newNamespace("upgrade", i)
		g.place(&ns, c.ID, pick(g, operators), followed)
		w.Namespaces = append(w.Namespaces, ns)
	}
	for i := range 12 {
		ns := newNamespace("fleet", i)
		for k, o := range g.Perm(packages)[:15] {
			s := followed
			if k%5 == 0 {
				s = wanted
			}
			g.place(&ns, c.ID, operators[o], s)
		}
		w.Namespaces = append(w.Namespaces, ns)
	}
	return w
}

// realistic returns an operator that gains its last few APIs as it ages. Its
// channels divide its versions among them, but a cumulative default has them all.
func (g generator) realistic(bundles, channels, apis int, cumulative bool) *operator {
	o := newOperator(g.word(5+g.IntN(12))+"-operator", bundles)
	for b := range bundles {
		for i := range apis - apis*(bundles-1-b)/(8*bundles) {
			o.add(b, property.MustBuild(o.api(i)))
		}
	}
	e := edges{skips: g.chance(0.1)}
	if g.chance(0.15) {
		e.skipRange = pick(g, []int{3, 10, bundles})
	}
	for c := range channels - 1 {
		from := c * bundles / channels
		o.addChannel(fmt.Sprint("release-", c), from, max(from+1, (c+1)*bundles/channels), e)
	}
	from := (channels - 1) * bundles / channels
	if cumulative {
		from = 0
	}
	o.addChannel("stable", from, bundles, e)
	return o
}

// api returns the ith API of a realistic operator. Every bundle has the first.
func (o *operator) api(i int) *property.GVK {
	return &property.GVK{Group: strings.TrimSuffix(o.Name, "-operator") + ".example.io", Version: "v1alpha1", Kind: fmt.Sprint("ManagedThing", i)}
}

// depend has an operator's latest bundles require others, not all of which exist.
func (g generator) depend(o *operator, operators []*operator) {
	for range pick(g, []int{1, 1, 1, 3}) {
		provider := pick(g, operators)
		if g.chance(0.1) {
			provider = newOperator(g.word(10), 1)
		}
		byAPI, exact := g.chance(0.5), g.chance(0.3)
		for b := max(0, len(o.bundles)-12); b < len(o.bundles); b++ {
			v := version(b * len(provider.bundles) / len(o.bundles))
			switch {
			case byAPI:
				o.add(b, property.MustBuild((*property.GVKRequired)(provider.api(0))))
			case exact:
				o.add(b, property.MustBuildPackageRequired(provider.Name, v))
			default:
				o.add(b, property.MustBuildPackageRequired(provider.Name, ">="+v))
			}
		}
	}
}

func (g generator) word(length int) string {
	letters := make([]byte, length)
	for i := range letters {
		letters[i] = byte('a' + g.IntN(26))
	}
	return string(letters)
}
