package oracle

import (
	"fmt"
	"strings"
)

// String lists the whole world compactly, for a failed test to print.
func (w World) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "namespace %s outside=%v%s\n", w.Namespace, w.Outside,
		flag(w.Hold, "hold")+flag(w.NoAdoption, "no-adoption")+flag(w.FailForward, "fail-forward"))
	for _, c := range w.Catalogs {
		fmt.Fprintf(&out, "catalog %s priority=%d%s\n", c.ID, c.Priority, flag(c.Failed, "failed")+flag(c.Loading, "loading"))
		if c.Failed {
			continue
		}
		for _, p := range c.Packages {
			for _, channel := range p.Channels {
				fmt.Fprintf(&out, "  %s/%s%s %v\n", p.Name, channel.Name, flag(channel.Name == p.DefaultChannel, "default"), channel.Entries)
			}
			for _, b := range p.Bundles {
				fmt.Fprintf(&out, "    %s\n", b.describe())
			}
		}
	}
	for _, csv := range w.Installed {
		fmt.Fprintf(&out, "installed package=%q %s replaces=%q%s\n", csv.Package, csv.describe(), csv.Replaces,
			flag(csv.Failed, "failed")+flag(csv.NotUpgradeable, "not-upgradeable"))
	}
	for _, s := range w.Subscriptions {
		fmt.Fprintf(&out, "subscription %+v\n", s)
	}
	return out.String()
}

func flag(set bool, name string) string {
	if set {
		return " " + name
	}
	return ""
}

func (b Bundle) describe() string {
	var kinds []string
	for _, api := range b.APIs {
		kinds = append(kinds, api.Kind)
	}
	return fmt.Sprintf("%s provides %v requires %v%s", b.Name, append(kinds, b.Labels...), b.Requires,
		flag(b.Withdrawn, "withdrawn")+flag(b.Refused, "refused"))
}

// String gives the requirement briefly, in braces if it is a constraint.
func (r Requirement) String() string {
	text := r.API.Kind + r.Package + r.Range + r.Label + r.Rule
	if operator, ok := map[Kind]string{NeedsAll: "all", NeedsAny: "any", NeedsNone: "not"}[r.Kind]; ok {
		text = fmt.Sprint(operator, r.Parts)
	}
	if r.Constraint {
		return "{" + text + "}"
	}
	return text
}
