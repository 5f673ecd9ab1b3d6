package report

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Finding is one as scripts read it. Fields may be added, never changed.
type Finding struct {
	Code     finding.Code       `json:"code"`
	Severity resolver.Severity  `json:"severity"`
	Accepted finding.Acceptance `json:"accepted,omitempty"`
	Cluster  string             `json:"cluster,omitempty"`
	Subject
	Bundles []string   `json:"bundles,omitempty"`
	File    string     `json:"file,omitempty"`
	Line    int        `json:"line,omitempty"`
	Cause   *Reference `json:"cause,omitempty"`
	Message string     `json:"message"`
	Next    string     `json:"next,omitempty"`
	Command string     `json:"command,omitempty"`
}

// Subject is left out of a finding that stands inside its subject.
type Subject struct {
	Namespace    string `json:"namespace,omitempty"`
	Subscription string `json:"subscription,omitempty"`
	Extension    string `json:"extension,omitempty"`
	Package      string `json:"package,omitempty"`
	Channel      string `json:"channel,omitempty"`
}

// Reference names the object at fault.
type Reference struct {
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// JSON returns findings that stand by themselves.
func (o Options) JSON(findings []finding.Finding) []Finding {
	return slice.Map(findings, func(f finding.Finding) Finding {
		out := Finding{
			Code: f.Code, Severity: f.Severity, Accepted: f.Accepted, Cluster: f.Cluster,
			Subject: Subject{f.Namespace, f.Subscription, f.Extension, f.Package, f.Channel}, Bundles: f.Bundles,
			File: f.Position.File, Line: f.Position.Line, Message: f.Message, Next: f.Next, Command: o.Command(f.Cluster, f.Action.Kubectl),
		}
		if f.Cause != (finding.Reference{}) {
			out.Cause = new(Reference(f.Cause))
		}
		return out
	})
}

// Inside returns findings that stand inside their subject.
func (o Options) Inside(findings []finding.Finding) []Finding {
	return slice.Map(o.JSON(findings), func(f Finding) Finding {
		f.Subject = Subject{}
		return f
	})
}

// Change is a bundle to install, as scripts read it.
type Change struct {
	Bundle       string   `json:"bundle"`
	Package      string   `json:"package"`
	Channel      string   `json:"channel"`
	Catalog      string   `json:"catalog"`
	Image        string   `json:"image,omitempty"`
	Replaces     string   `json:"replaces,omitempty"`
	RequiredBy   string   `json:"requiredBy,omitempty"`
	Requirement  string   `json:"requirement,omitempty"`
	Provisional  []string `json:"provisional,omitempty"`
	Deprecations []string `json:"deprecations,omitempty"`
}

// Changes returns them as scripts read them.
func Changes(changes []resolver.Change) []Change {
	return slice.Map(changes, func(c resolver.Change) Change {
		out := Change{
			Bundle: c.Bundle.Name(), Package: c.Bundle.Package(), Catalog: c.Catalog.String(),
			Image: c.Bundle.Image(), Replaces: NameOf(c.Replaces), RequiredBy: NameOf(c.RequiredBy),
			Provisional: slice.Map(c.Provisional, catalog.ID.String), Deprecations: slice.Map(c.Deprecations, catalog.Deprecation.String),
		}
		if c.Channel != nil { // an extension needs none
			out.Channel = c.Channel.Name()
		}
		if c.Requirement != nil {
			out.Requirement = c.Requirement.String()
		}
		return out
	})
}

// NameOf returns a bundle's name, or "" for none.
func NameOf(b *catalog.Bundle) string {
	if b == nil {
		return ""
	}
	return b.Name()
}
