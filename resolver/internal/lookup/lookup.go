// Package lookup finds, in a list of bundles, those that could meet a requirement
// or clash with a bundle, without trying them all.
package lookup

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// Index is a list of bundles, filed by package and API. Its methods return places in that list, in order.
type Index struct {
	Bundles   []*catalog.Bundle
	all       []int
	byPackage map[string][]int
	byAPI     map[catalog.API][]int
}

// New files the bundles. A nil one only keeps its place.
func New(bundles []*catalog.Bundle) *Index {
	x := &Index{Bundles: bundles, byPackage: map[string][]int{}, byAPI: map[catalog.API][]int{}}
	for i, b := range bundles {
		if b == nil {
			continue
		}
		x.all = append(x.all, i)
		x.byPackage[b.Package()] = append(x.byPackage[b.Package()], i)
		for _, api := range b.APIs() {
			x.byAPI[api] = append(x.byAPI[api], i)
		}
	}
	return x
}

// Likely returns a list that has every bundle that meets r. It must not be modified.
func (x *Index) Likely(r *catalog.Requirement) []int {
	pkg, api := r.Target()
	switch {
	case pkg != "":
		return x.byPackage[pkg]
	case api != catalog.API{}:
		return x.byAPI[api]
	default:
		return x.all
	}
}

// None is no place in the list.
const None = -1

// First returns the first bundle that meets r, or None.
func (x *Index) First(r *catalog.Requirement) int {
	for _, i := range x.Likely(r) {
		if r.MetBy(x.Bundles[i]) {
			return i
		}
	}
	return None
}

// Sharing returns the bundles that have b's package or one of its APIs.
func (x *Index) Sharing(b *catalog.Bundle) []int {
	sharing := slices.Clone(x.byPackage[b.Package()])
	for _, api := range b.APIs() {
		sharing = append(sharing, x.byAPI[api]...)
	}
	slices.Sort(sharing)
	return slices.Compact(sharing)
}
