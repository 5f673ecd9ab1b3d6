package oracle

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/constraints"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// decodeBundle reads a bundle's raw properties, trusting only its name, package and version.
func decodeBundle(source *catalog.Bundle) Bundle {
	b := Bundle{Name: source.Name(), Package: source.Package(), raw: source.Properties()}
	if version, ok := source.Version(); ok {
		b.Version = version.String()
	}
	for _, p := range b.raw {
		value, ok := decodeSimple(p)
		switch p.Type {
		case "olm.gvk":
			if ok {
				b.APIs = append(b.APIs, value.api())
			}
		case "olm.label":
			if ok {
				b.Labels = append(b.Labels, value.Label)
			}
		case "olm.deprecated":
			b.Withdrawn = true
		case "olm.gvk.required", "olm.package.required", "olm.label.required", "olm.constraint":
			b.Requires = append(b.Requires, decodeRequirement(p))
		}
	}
	return b
}

func decodeSimple(p catalog.Property) (value simpleValue, ok bool) {
	err := json.Unmarshal(p.Value, &value)
	return value, err == nil && value != simpleValue{}
}

func (v simpleValue) api() catalog.API {
	return catalog.API{Group: v.Group, Version: v.Version, Kind: v.Kind}
}

func decodeRequirement(p catalog.Property) (r Requirement) {
	if p.Type == "olm.constraint" {
		if c, err := constraints.Parse(p.Value); err == nil {
			r = decodeConstraint(c)
		}
		r.Constraint = true
		return r
	}
	switch value, ok := decodeSimple(p); {
	case !ok, p.Type == "olm.label.required" && value.Label == "":
		return r
	case p.Type == "olm.gvk.required":
		return Requirement{Kind: NeedsAPI, API: value.api()}
	case p.Type == "olm.package.required":
		return Requirement{Kind: NeedsPackage, Package: value.PackageName, Range: value.VersionRange}
	default:
		return Requirement{Kind: NeedsLabel, Label: value.Label}
	}
}

func decodeConstraint(c constraints.Constraint) Requirement {
	compound := func(kind Kind, parts *constraints.CompoundConstraint) Requirement {
		r := Requirement{Kind: kind}
		for _, part := range parts.Constraints {
			r.Parts = append(r.Parts, decodeConstraint(part))
		}
		return r
	}
	switch {
	case c.GVK != nil:
		return Requirement{Kind: NeedsAPI, API: catalog.API{Group: c.GVK.Group, Version: c.GVK.Version, Kind: c.GVK.Kind}}
	case c.Package != nil:
		return Requirement{Kind: NeedsPackage, Package: c.Package.PackageName, Range: c.Package.VersionRange}
	case c.All != nil:
		return compound(NeedsAll, c.All)
	case c.Any != nil:
		return compound(NeedsAny, c.Any)
	case c.Not != nil:
		return compound(NeedsNone, c.Not)
	case c.Cel != nil:
		var label string
		if _, err := fmt.Sscanf(c.Cel.Rule, labelRule, &label); err == nil && fmt.Sprintf(labelRule, label) == c.Cel.Rule {
			return Requirement{Kind: NeedsLabel, Label: label}
		}
		if _, err := constraints.NewCelEnvironment().Validate(c.Cel.Rule); err == nil {
			return Requirement{Kind: needsRule, Rule: c.Cel.Rule}
		}
	}
	return Requirement{}
}

func nameOf(b *catalog.Bundle) string {
	if b == nil {
		return ""
	}
	return b.Name()
}

// AnswerOf restates the resolver's result in plain terms.
func AnswerOf(result *resolver.Result) (a Answer) {
	for _, v := range result.Subscriptions {
		a.Verdicts = append(a.Verdicts, Verdict{
			Subscription: v.Subscription, Outcome: string(v.Outcome), Reason: string(v.Reason),
			Installed: nameOf(v.Installed), Bundle: nameOf(v.Bundle), PassedOver: nameOf(v.PassedOver),
			Adopted: v.Adopted, Provisional: v.Provisional, Awaiting: v.Awaiting,
		})
	}
	for _, c := range result.Changes {
		change := Change{Catalog: c.Catalog, Package: c.Bundle.Package(), Channel: c.Channel.Name(), Bundle: c.Bundle.Name(), Provisional: c.Provisional}
		if c.Replaces != nil {
			change.Replaces = []string{c.Replaces.Name()}
		}
		for _, v := range result.Subscriptions {
			if v.Installed != nil && slices.Contains(c.Subscriptions, v.Subscription) {
				change.Replaces = append(change.Replaces, v.Installed.Name())
			}
		}
		slices.Sort(change.Replaces)
		change.Replaces = slices.Compact(change.Replaces)
		a.Changes = append(a.Changes, change)
	}
	for _, p := range result.Problems {
		if p.Reason == resolver.ReasonMissingDependency || p.Reason == resolver.ReasonAwaitingCatalog {
			a.Waived = append(a.Waived, Waiver{Bundle: p.Bundles[0].Name(), Requirement: decodeRequirement(p.Requirement.Property()), Reason: string(p.Reason)})
		}
	}
	sortWaivers(a.Waived)
	return a
}
