package workload

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/catalog"
)

// generator makes the same choices on every run.
type generator struct {
	*rand.Rand
	tb testing.TB
}

func newGenerator(tb testing.TB) generator {
	return generator{rand.New(rand.NewPCG(1, 1)), tb}
}

func (g generator) chance(p float64) bool { return g.Float64() < p }

func pick[T any](g generator, from []T) T { return from[g.IntN(len(from))] }

// operator is one package of a catalog. Its bundle i has version(i).
type operator struct {
	declcfg.Package
	channels []declcfg.Channel
	bundles  []declcfg.Bundle
}

func version(i int) string { return fmt.Sprintf("1.%d.0", i) }

// newOperator returns an operator with that many bundles, and no channel yet.
func newOperator(name string, bundles int) *operator {
	o := &operator{Package: declcfg.Package{Schema: declcfg.SchemaPackage, Name: name}}
	for i := range bundles {
		o.bundles = append(o.bundles, declcfg.Bundle{
			Schema: declcfg.SchemaBundle, Package: name, Name: name + ".v" + version(i),
			Image:      "registry.example/" + name + ":" + version(i),
			Properties: []property.Property{property.MustBuildPackage(name, version(i))},
		})
	}
	return o
}

// add gives a bundle a property.
func (o *operator) add(bundle int, p property.Property) {
	o.bundles[bundle].Properties = append(o.bundles[bundle].Properties, p)
}

// raw returns a property whose value is formatted JSON.
func raw(propertyType, format string, args ...any) property.Property {
	return property.Property{Type: propertyType, Value: fmt.Appendf(nil, format, args...)}
}

// edges says which upgrades a channel offers, beside those from each bundle to the next.
type edges struct {
	// skipRange is how many earlier versions an entry's skipRange covers.
	skipRange int
	// skips has every fourth entry skip the one before it.
	skips bool
}

// addChannel adds a channel of the bundles in [from, to), and makes it the default.
func (o *operator) addChannel(name string, from, to int, e edges) {
	channel := declcfg.Channel{Schema: declcfg.SchemaChannel, Package: o.Name, Name: name}
	for i := from; i < to; i++ {
		entry := declcfg.ChannelEntry{Name: o.bundles[i].Name}
		switch {
		case e.skips && (i-from)%4 == 3:
			entry.Replaces, entry.Skips = o.bundles[i-2].Name, []string{o.bundles[i-1].Name}
		case i > from:
			entry.Replaces = o.bundles[i-1].Name
		}
		if e.skipRange > 0 && i > 0 {
			entry.SkipRange = fmt.Sprintf(">=%s <%s", version(max(0, i-e.skipRange)), version(i))
		}
		channel.Entries = append(channel.Entries, entry)
	}
	o.channels, o.DefaultChannel = append(o.channels, channel), name
}

func newNamespace(kind string, i int) Namespace {
	return Namespace{Name: fmt.Sprintf("%s-%04d", kind, i+1)}
}

// state is how an operator is present in a namespace.
type state int

const (
	wanted   state = iota // a subscription with nothing installed
	followed              // a subscription and its CSV
	unowned               // a CSV alone
)

// place puts an operator in a namespace, at any entry of any of its channels.
func (g generator) place(ns *Namespace, source catalog.ID, o *operator, s state) {
	channel := pick(g, o.channels)
	var installed string
	if s != wanted {
		installed = pick(g, channel.Entries).Name
		i := slices.IndexFunc(o.bundles, func(b declcfg.Bundle) bool { return b.Name == installed })
		properties, err := json.Marshal(o.bundles[i].Properties)
		if err != nil {
			g.tb.Fatal(err)
		}
		ns.CSVs = append(ns.CSVs, CSV(ns.Name, installed, version(i), properties))
	}
	if s != unowned {
		ns.Subscriptions = append(ns.Subscriptions, &v1alpha1.Subscription{
			ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: o.Name},
			Spec: &v1alpha1.SubscriptionSpec{
				CatalogSourceNamespace: source.Namespace, CatalogSource: source.Name, Package: o.Name, Channel: channel.Name,
			},
			Status: v1alpha1.SubscriptionStatus{CurrentCSV: installed, InstalledCSV: installed},
		})
	}
}

// CSV returns an installed operator, with the properties of a JSON list.
func CSV(namespace, name, version string, properties []byte) *v1alpha1.ClusterServiceVersion {
	csv := &v1alpha1.ClusterServiceVersion{ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, Name: name,
		Annotations: map[string]string{"operatorframework.io/properties": `{"properties":` + string(properties) + "}"},
	}}
	csv.Spec.Version.Version = semver.MustParse(version)
	csv.Status.Phase = v1alpha1.CSVPhaseSucceeded
	return csv
}
