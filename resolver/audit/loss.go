package audit

import (
	"maps"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/text"
)

// loss is what an upgrade takes away.
type loss struct {
	to    *catalog.Bundle
	modes []catalog.InstallMode
	apis  []catalog.API
}

func lostModes(from, to *catalog.Bundle) (lost []catalog.InstallMode, known bool) {
	had, knownBefore := from.InstallModes()
	has, knownAfter := to.InstallModes()
	if !knownBefore || !knownAfter {
		return nil, false
	}
	for _, mode := range had {
		if !slices.Contains(has, mode) {
			lost = append(lost, mode)
		}
	}
	return lost, true
}

// lostAPIs leaves out the kinds that are dropped whole.
func lostAPIs(from, to *catalog.Bundle) (lost []catalog.API) {
	if slices.Equal(from.APIs(), to.APIs()) {
		return nil
	}
	for _, api := range from.APIs() {
		sameKind := func(other catalog.API) bool { return other.Kind == api.Kind && other.Group == api.Group }
		if !slices.Contains(to.APIs(), api) && slices.ContainsFunc(to.APIs(), sameKind) {
			lost = append(lost, api)
		}
	}
	return lost
}

// wordLosses gives "support for OwnNamespace", or "v1alpha1 and v1beta1 of Account
// and Entry". If the users' losses differ, it gives them all.
func wordLosses(harms []harm) string {
	var modes []string
	versionsOf := map[string][]string{} // by kind
	conjunction := "and"
	for _, h := range harms {
		for _, mode := range h.loss.modes {
			modes = append(modes, string(mode))
		}
		for _, api := range h.loss.apis {
			versionsOf[api.Kind] = append(versionsOf[api.Kind], api.Version)
		}
		if !slices.Equal(h.loss.modes, harms[0].loss.modes) || !slices.Equal(h.loss.apis, harms[0].loss.apis) {
			conjunction = "or"
		}
	}
	list := func(items []string) string {
		return text.List(slices.Compact(slices.Sorted(slices.Values(items))), conjunction, 5)
	}
	if modes != nil {
		return "support for " + list(modes)
	}
	var clauses []string
	for _, kinds := range group.By(slices.Sorted(maps.Keys(versionsOf)), func(kind string) string { return list(versionsOf[kind]) }) {
		clauses = append(clauses, list(versionsOf[kinds[0]])+" of "+list(kinds))
	}
	return strings.Join(clauses, ", "+conjunction+" ")
}
