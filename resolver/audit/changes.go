package audit

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// changes reports what differs from the older catalog, though it may strand nobody.
func (r *reporter) changes() (findings []finding.Finding) {
	before, now := r.Since.Package(r.pkg), r.Catalog.Package(r.pkg)
	if before == nil || now == nil {
		return nil
	}
	type rewrite struct{ bundle, parts string }
	var rewrites []rewrite
	for _, b := range now.Bundles() {
		if parts := rewrittenParts(before.Bundle(b.Name()), b); parts != nil {
			rewrites = append(rewrites, rewrite{b.Name(), text.List(parts, "and", len(parts))})
		}
	}
	for _, alike := range group.By(rewrites, func(w rewrite) string { return w.parts }) {
		var names []string
		for _, w := range alike {
			names = append(names, w.bundle)
		}
		f, span := r.finding(finding.Rewritten, resolver.SeverityWarning, "", names)
		findings = append(findings, worded(f, "the "+alike[0].parts+" of "+span+" changed",
			"publish a change as a new version: clusters that have the old bundle will never get it"))
	}
	if was, is := before.DefaultChannel(), now.DefaultChannel(); was != nil && is != nil && was.Name() != is.Name() {
		f, _ := r.finding(finding.DefaultChannelChanged, resolver.SeverityNote, "", nil)
		findings = append(findings, worded(f, "the default channel is now "+is.Name()+", not "+was.Name(),
			"check that dependents, and subscriptions that name no channel, should follow it"))
	}
	return findings
}

// rewrittenParts names what differs between two bundles of one name. What either
// catalog does not state is no difference.
func rewrittenParts(before, now *catalog.Bundle) (parts []string) {
	if before == nil || !hasVersion(before) || !hasVersion(now) {
		return nil
	}
	if before.Image() != now.Image() {
		parts = append(parts, "image")
	} else if !slices.EqualFunc(before.Manifests(), now.Manifests(), bytes.Equal) {
		parts = append(parts, "manifests")
	}
	if !sameProperties(before, now) {
		parts = append(parts, "properties")
	}
	had, describedBefore := before.InstallModes()
	has, describedNow := now.InstallModes()
	described := describedBefore && describedNow
	if described && !slices.Equal(had, has) {
		parts = append(parts, "install modes")
	}
	if was, is := before.MinKubeVersion(), now.MinKubeVersion(); was != is && (described || was != "" && is != "") {
		parts = append(parts, "minKubeVersion")
	}
	return parts
}

// hasVersion is false for a bundle of which only the name could be read.
func hasVersion(b *catalog.Bundle) bool {
	_, known := b.Version()
	return known
}

// sameProperties disregards their order, which differs between sources.
func sameProperties(a, b *catalog.Bundle) bool {
	compare := func(p, q catalog.Property) int {
		return cmp.Or(cmp.Compare(p.Type, q.Type), bytes.Compare(p.Value, q.Value))
	}
	first, second := a.Properties(), b.Properties()
	slices.SortFunc(first, compare)
	slices.SortFunc(second, compare)
	return slices.CompareFunc(first, second, compare) == 0
}
