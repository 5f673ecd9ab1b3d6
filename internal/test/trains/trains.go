// Package trains generates clusters whose catalogs change with the cluster's
// version, as those of products with a channel for each release do.
package trains

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver"
)

// World is one namespace, and one catalog as each version has it. opm accepts every catalog.
type World struct {
	Versions []string
	// Catalogs are file-based, one object to a line.
	Catalogs  [][]byte
	Snapshots []*catalog.Snapshot
	// Request is on the first version.
	Request resolver.Request
}

// ID is that of the catalog.
func ID() catalog.ID { return catalog.ID{Namespace: "olm", Name: "main"} }

// Views returns the catalog as the ith version has it.
func (w World) Views(i int) []catalog.View {
	return []catalog.View{{ID: ID(), Snapshot: w.Snapshots[i]}}
}

const brokenProperty = "example.test/broken"

// Fails refuses the few bundles that are marked as failing once installed.
func Fails(b *catalog.Bundle) error {
	if _, count := b.Property(brokenProperty); count > 0 {
		return errors.New("it is broken")
	}
	return nil
}

// Generate returns a world that depends only on what below returns: a number from 0 to n-1.
func Generate(below func(n int) int) (World, error) {
	g := generator(below)
	var w World
	// Brute force can afford many operators or many versions, but not both.
	names := []string{"ant", "bee", "cat"}[:1+g(3)]
	for i := range 2 + g(4-len(names)) {
		w.Versions = append(w.Versions, fmt.Sprint("4.", firstMinor+i))
	}
	var operators []operator
	for _, name := range names {
		operators = append(operators, g.operator(name, len(w.Versions), operators))
	}
	for version := range w.Versions {
		var content bytes.Buffer
		for _, o := range operators {
			for _, object := range g.objects(o, version) {
				if err := json.NewEncoder(&content).Encode(object); err != nil {
					return w, err
				}
			}
		}
		snapshot, err := fbc.Read(context.Background(), bytes.NewReader(content.Bytes()), catalog.Limits{})
		if err != nil {
			return w, err
		}
		w.Catalogs, w.Snapshots = append(w.Catalogs, content.Bytes()), append(w.Snapshots, snapshot)
	}
	w.Request = g.request(w.Views(0))
	return w, nil
}

// request subscribes to the last package, which may need the others, and to some of those.
func (g generator) request(catalogs []catalog.View) resolver.Request {
	request := resolver.Request{Namespace: "team", Catalogs: catalogs}
	for i, p := range slices.Backward(catalogs[0].Snapshot.Packages()) {
		if i < len(catalogs[0].Snapshot.Packages())-1 && g.chance(30) {
			continue
		}
		channel := p.Channels()[g(len(p.Channels()))]
		s := resolver.Subscription{Name: p.Name(), Catalog: ID(), Package: p.Name(), Channel: channel.Name()}
		entries := channel.Entries()
		switch b := channel.Bundle(entries[g(len(entries))].Name); {
		case !g.chance(20):
			s.CurrentCSV, s.InstalledCSV = b.Name(), b.Name()
			csv := catalog.NewBundle(catalog.BundleSpec{Name: b.Name(), Properties: b.Properties()}, catalog.Limits{})
			request.Installed = append(request.Installed, resolver.Installed{Bundle: csv})
		case g.chance(50):
			s.StartingCSV = b.Name()
		}
		request.Subscriptions = append(request.Subscriptions, s)
	}
	return request
}
