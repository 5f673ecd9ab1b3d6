package audit

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
)

// loss is what an upgrade takes away.
type loss struct {
	to   *catalog.Bundle
	what string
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

func wordModes(modes []catalog.InstallMode) string {
	var names []string
	for _, mode := range modes {
		names = append(names, string(mode))
	}
	return "support for " + text.List(names, "and", len(names))
}

// wordAPIs gives "v1alpha1 of Account and Entry".
func wordAPIs(apis []catalog.API) string {
	var clauses []string
	for _, ofVersion := range groupBy(apis, func(api catalog.API) string { return api.Version }) {
		var kinds []string
		for _, api := range ofVersion {
			kinds = append(kinds, api.Kind)
		}
		slices.Sort(kinds)
		clauses = append(clauses, ofVersion[0].Version+" of "+text.List(kinds, "and", 4))
	}
	slices.Sort(clauses)
	return text.List(clauses, "as well as", len(clauses))
}
