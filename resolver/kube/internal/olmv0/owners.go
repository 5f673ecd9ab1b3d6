package olmv0

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// owner provides APIs from one namespace, or is about to. It is a bundle, or a group with staticProvidedAPIs.
type owner struct {
	namespace string
	bundle    string
	group     string
	// present says that it holds its APIs already.
	present bool
}

// owners finds who else provides an API in the namespaces that a group covers, in a time that
// does not grow with the cluster.
type owners map[apiScope][]owner

// apiScope is an API in some part of the cluster.
type apiScope struct {
	api       catalog.API
	targeting targeting // of the owners' groups
	namespace string    // for targetsListed: one that they cover, or "" for any
}

// covered returns the namespaces in which a group with listed targets claims its APIs.
func (s operatorGroup) covered() []string { return append([]string{s.namespace}, s.targets...) }

func (index owners) add(s operatorGroup, apis []catalog.API, o owner) {
	o.namespace = s.namespace
	for _, api := range apis {
		index.note(apiScope{api: api, targeting: s.targeting}, o)
		if s.targeting == targetsListed {
			for _, namespace := range s.covered() {
				index.note(apiScope{api, targetsListed, namespace}, o)
			}
		}
	}
}

// note keeps owners from two namespaces, so that one of them is not the asker's.
func (index owners) note(t apiScope, o owner) {
	if known := index[t]; len(known) == 0 || len(known) == 1 && known[0].namespace != o.namespace {
		index[t] = append(known, o)
	}
}

// rival returns an owner of the API in another namespace, whose group overlaps that of s.
func (index owners) rival(s operatorGroup, api catalog.API) (owner, bool) {
	scopes := []apiScope{{api: api, targeting: targetsAll}}
	if s.targeting == targetsAll {
		scopes = append(scopes, apiScope{api: api, targeting: targetsListed})
	} else {
		for _, namespace := range s.covered() {
			scopes = append(scopes, apiScope{api, targetsListed, namespace})
		}
	}
	return index.outsider(s.namespace, scopes...)
}

func (index owners) outsider(namespace string, scopes ...apiScope) (owner, bool) {
	for _, t := range scopes {
		if i := slices.IndexFunc(index[t], func(o owner) bool { return o.namespace != namespace }); i >= 0 {
			return index[t][i], true
		}
	}
	return owner{}, false
}

// claimsAPIs reports whether the namespace is asked about, and is to get a bundle that provides an API.
func (in *inspection) claimsAPIs() bool {
	return !in.ours.Background && slices.ContainsFunc(changesOf(in.way), func(c resolver.Change) bool { return len(c.Bundle.APIs()) > 0 })
}

// hasUnknownInstall reports whether the namespace may be about to install something that we cannot see.
func (in *inspection) hasUnknownInstall() bool {
	return slices.ContainsFunc(in.first.Answer.Subscriptions, func(v resolver.Verdict) bool {
		return v.Outcome == resolver.OutcomeBlocked && (v.Reason.Transient() || v.Reason == resolver.ReasonCatalogNotFound)
	})
}
