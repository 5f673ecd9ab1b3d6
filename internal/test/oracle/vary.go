package oracle

import (
	"encoding/json"
	"math/rand/v2"
)

// Clone returns a copy that shares no memory with w.
func (w World) Clone() (clone World) {
	if err := json.Unmarshal(encode(w), &clone); err != nil {
		panic(err) // It has just been encoded.
	}
	return clone
}

// Shuffled returns the same world, with every list whose order has no meaning in another order.
func (w World) Shuffled(r *rand.Rand) World {
	w = w.Clone()
	shuffle(r, w.Installed)
	shuffle(r, w.Subscriptions)
	shuffle(r, w.Outside)
	for _, c := range shuffle(r, w.Catalogs) {
		for _, p := range shuffle(r, c.Packages) {
			shuffle(r, p.Bundles)
			for _, channel := range shuffle(r, p.Channels) {
				for _, e := range shuffle(r, channel.Entries) {
					shuffle(r, e.Skips)
				}
			}
		}
	}
	return w
}

func shuffle[T any](r *rand.Rand, list []T) []T {
	r.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// Texts returns the address of every name, version, range and edge, for a fuzzer to damage.
func (w World) Texts() (texts []*string) {
	var requirements func([]Requirement)
	requirements = func(list []Requirement) {
		for i := range list {
			switch r := &list[i]; r.Kind {
			case NeedsAPI:
				texts = append(texts, &r.API.Kind)
			case NeedsPackage:
				texts = append(texts, &r.Package, &r.Range)
			case NeedsLabel:
				texts = append(texts, &r.Label)
			default:
				requirements(r.Parts)
			}
		}
	}
	bundle := func(b *Bundle) {
		texts = append(texts, &b.Package, &b.Name, &b.Version)
		requirements(b.Requires)
	}
	for i := range w.Subscriptions {
		s := &w.Subscriptions[i]
		texts = append(texts, &s.Name, &s.Catalog.Name, &s.Package, &s.Channel, &s.StartingCSV, &s.Range, &s.CurrentCSV, &s.InstalledCSV)
	}
	for i := range w.Installed {
		texts = append(texts, &w.Installed[i].Replaces)
		bundle(&w.Installed[i].Bundle)
	}
	for i, c := range w.Catalogs {
		texts = append(texts, &w.Catalogs[i].ID.Name)
		for i, p := range c.Packages {
			texts = append(texts, &c.Packages[i].Name, &c.Packages[i].DefaultChannel)
			for i := range p.Bundles {
				bundle(&p.Bundles[i])
			}
			for i, channel := range p.Channels {
				texts = append(texts, &p.Channels[i].Name)
				for i := range channel.Entries {
					e := &channel.Entries[i]
					texts = append(texts, &e.Name, &e.Replaces, &e.SkipRange)
					for i := range e.Skips {
						texts = append(texts, &e.Skips[i])
					}
				}
			}
		}
	}
	return texts
}
