package olmv0

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// owner is a bundle that provides APIs from one namespace, or is about to.
type owner struct {
	namespace string
	bundle    string
	installed bool
}

// owners finds who else provides an API where a group reaches, in a time that
// does not grow with the cluster.
type owners map[territory][]owner

// territory is an API in some part of the cluster.
type territory struct {
	api       catalog.API
	reach     reach  // of the owners' groups
	namespace string // for reachListed: one that they cover, or "" for any
}

// covered returns the namespaces in which a group with listed targets claims its APIs.
func (s site) covered() []string { return append([]string{s.namespace}, s.targets...) }

func (index owners) add(s site, b *catalog.Bundle, installed bool) {
	for _, api := range b.APIs() {
		o := owner{namespace: s.namespace, bundle: b.Name(), installed: installed}
		index.note(territory{api: api, reach: s.reach}, o)
		if s.reach == reachListed {
			for _, namespace := range s.covered() {
				index.note(territory{api, reachListed, namespace}, o)
			}
		}
	}
}

// note keeps owners from two namespaces, so that one of them is not the asker's.
func (index owners) note(t territory, o owner) {
	if known := index[t]; len(known) == 0 || len(known) == 1 && known[0].namespace != o.namespace {
		index[t] = append(known, o)
	}
}

// rival returns an owner of the API in another namespace, whose group overlaps that of s.
func (index owners) rival(s site, api catalog.API) (owner, bool) {
	territories := []territory{{api: api, reach: reachAll}}
	if s.reach == reachAll {
		territories = append(territories, territory{api: api, reach: reachListed})
	} else {
		for _, namespace := range s.covered() {
			territories = append(territories, territory{api, reachListed, namespace})
		}
	}
	return index.outsider(s.namespace, territories...)
}

func (index owners) outsider(namespace string, territories ...territory) (owner, bool) {
	for _, t := range territories {
		if i := slices.IndexFunc(index[t], func(o owner) bool { return o.namespace != namespace }); i >= 0 {
			return index[t][i], true
		}
	}
	return owner{}, false
}
