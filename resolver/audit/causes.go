package audit

import (
	"cmp"
	"slices"

	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// ByCause groups an audit's findings for people: one group for a missing provider, whatever
// packages and codes it shows in, and one for a finding that several channels of a package share.
// The gravest come first. Missing providers come last among them, since another catalog may have those.
func ByCause(findings []finding.Finding) []finding.Group {
	type key struct {
		missing            finding.Reference
		accepted           finding.Acceptance
		code               finding.Code
		severity           resolver.Severity
		pkg, message, next string
	}
	groups := slice.Map(group.By(findings, func(f finding.Finding) key {
		if lacksProvider(f) {
			return key{missing: f.Cause, accepted: f.Accepted}
		}
		return key{accepted: f.Accepted, code: f.Code, severity: f.Severity, pkg: f.Package, message: f.Message, next: f.Next}
	}), groupOf)
	rank := func(g finding.Group) int {
		if lacksProvider(g.Finding) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(groups, func(a, b finding.Group) int {
		return cmp.Or(finding.Compare(a.Finding, b.Finding), rank(a)-rank(b), compareCodes(a.Code, b.Code))
	})
	return groups
}

func lacksProvider(f finding.Finding) bool {
	return f.Reason == resolver.ReasonMissingDependency && f.Cause != finding.Reference{}
}

// compareCodes puts first what most needs attention.
func compareCodes(a, b finding.Code) int {
	order := []finding.Code{
		undecided, finding.Invalid, finding.Stranded, finding.SelectorChanged, finding.UnsafeCRDChange,
		finding.UnsupportedInstallMode, finding.UnsupportedBundle, finding.Uninstallable, finding.ClosedChannel,
		finding.DropsInstallMode, finding.DropsAPIVersion, finding.Rewritten, finding.DefaultChannelChanged, finding.NotChecked,
	}
	return slices.Index(order, a) - slices.Index(order, b)
}

func groupOf(same []finding.Finding) finding.Group {
	g := finding.Group{Finding: slices.MinFunc(same, finding.Compare), Findings: same}
	for _, ofSubject := range group.By(same, func(f finding.Finding) finding.Subject { return f.Subject }) {
		g.Subjects = append(g.Subjects, ofSubject[0].Subject)
	}
	if lacksProvider(g.Finding) && slices.ContainsFunc(same, func(f finding.Finding) bool { return f.Message != g.Message }) {
		g.Message = text.Plain(wordMissingProvider(g))
		g.Code, g.Bundles, g.Next, g.Action = finding.Code(resolver.ReasonMissingDependency), nil, advice(g.Reason), finding.Action{}
		for _, f := range same {
			if f.Action.Entries != nil {
				g.Next += "; or, in " + text.Plain(f.Subject.String()) + ", " + f.Next
				break
			}
		}
	}
	return g
}

func wordMissingProvider(g finding.Group) string {
	type entry struct{ pkg, bundle string }
	stranded, uninstallable := 0, map[entry]bool{}
	for _, f := range g.Findings {
		for _, name := range f.Bundles {
			if f.Code == finding.Stranded {
				stranded++
			} else {
				uninstallable[entry{f.Package, name}] = true
			}
		}
	}
	var effects []string
	if stranded > 0 {
		effects = append(effects, text.Count(stranded, "user")+" cannot upgrade")
	}
	if len(uninstallable) > 0 {
		effects = append(effects, text.Count(len(uninstallable), "bundle")+" cannot be installed")
	}
	provider := map[string]string{kindPackage: "package ", kindAPIGroup: "a provider of API group ", kindRequirement: "a bundle that meets "}[g.Cause.Kind]
	return "for lack of " + provider + g.Cause.Name + ", " + text.List(effects, "and", 2) + "; in " + g.Subject.String() + ", " + g.Message
}
