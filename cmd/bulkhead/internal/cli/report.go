package cli

import (
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// report is the output that scripts read. Fields may be added, never changed.
type report struct {
	Catalogs   []catalogReport   `json:"catalogs"`
	Namespaces []namespaceReport `json:"namespaces"`
	Errors     []errorReport     `json:"errors,omitempty"`
	Findings   []findingReport   `json:"findings,omitempty"`
	Install    *effectReport     `json:"install,omitempty"`
}

type findingReport struct {
	Code     string `json:"code"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Next     string `json:"next,omitempty"`
}

type catalogReport struct {
	Catalog  string          `json:"catalog"`
	State    string          `json:"state"`
	Reason   string          `json:"reason,omitempty"`
	Message  string          `json:"message,omitempty"`
	Priority int             `json:"priority,omitempty"`
	Packages int             `json:"packages,omitempty"`
	Problems []problemReport `json:"problems,omitempty"`
}

type problemReport struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

type namespaceReport struct {
	Namespace     string               `json:"namespace"`
	Subscriptions []subscriptionReport `json:"subscriptions"`
	Changes       []changeReport       `json:"changes"`
	Groups        [][]string           `json:"groups,omitempty"`
	Problems      []problemReport      `json:"problems,omitempty"`
	Steps         [][]changeReport     `json:"steps,omitzero"`
	Images        []string             `json:"images,omitempty"`
	Loops         bool                 `json:"loops,omitempty"`
	Findings      []findingReport      `json:"findings,omitempty"`
}

type subscriptionReport struct {
	Name         string          `json:"name"`
	Outcome      string          `json:"outcome"`
	Installed    string          `json:"installed,omitempty"`
	Bundle       string          `json:"bundle,omitempty"`
	Reason       string          `json:"reason,omitempty"`
	Message      string          `json:"message"`
	Explanation  string          `json:"explanation,omitempty"`
	Remedies     []string        `json:"remedies,omitempty"`
	Adopted      bool            `json:"adopted,omitempty"`
	Provisional  []string        `json:"provisional,omitempty"`
	Deprecations []string        `json:"deprecations,omitempty"`
	Findings     []findingReport `json:"findings,omitempty"`
}

type changeReport struct {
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

type errorReport struct {
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Message   string `json:"message"`
}

func (a *answer) report() report {
	return report{
		Catalogs:   slice.Map(a.catalogs, loaded.report),
		Namespaces: slice.Map(a.resolved, a.reportNamespace),
		Findings:   a.reportFindings(subject{}),
		Install:    a.effect.report(),
		Errors: slice.Map(a.objects.Errors(), func(e *kube.ObjectError) errorReport {
			return errorReport{e.Kind, e.Namespace, e.Name, e.File, e.Line, redact.Message(withLimitHint(e.Err).Error())}
		}),
	}
}

func (c loaded) report() catalogReport {
	status := kube.CatalogSourceStatus(v1alpha1.CatalogSourceStatus{}, c.spec, c.health, time.Time{})
	r := catalogReport{
		Catalog: c.spec.ID.String(), State: string(c.health.State), Reason: string(status.Reason), Message: redact.Message(status.Message), Priority: c.spec.Priority,
	}
	if c.view.Usable() {
		r.Packages = len(c.view.Snapshot.Packages())
		for _, p := range c.view.Snapshot.Problems() {
			hint := problemHint(c.view.Snapshot, p)
			r.Problems = append(r.Problems, problemReport{string(p.Reason), p.String() + hint})
			if !strings.Contains(r.Message, hint) {
				r.Message += hint
			}
		}
	}
	return r
}

func (a *answer) reportFindings(s subject) []findingReport {
	return slice.Map(a.findings[s], func(f finding.Finding) findingReport {
		return findingReport{string(f.Code), string(f.Severity), f.Message, f.Next}
	})
}

func reportProblem(p resolver.Problem) problemReport {
	return problemReport{string(p.Reason), wordProblem(p)}
}

func (a *answer) reportNamespace(ns resolved) namespaceReport {
	r := namespaceReport{
		Namespace: ns.request.Namespace,
		Subscriptions: slice.Map(ns.explanations, func(e *resolver.Explanation) subscriptionReport {
			r := reportExplained(e)
			r.Findings = a.reportFindings(subject{ns.request.Namespace, r.Name})
			return r
		}),
		Changes: reportChanges(ns.Changes),
		Groups: slice.Map(ns.Groups(), func(group []resolver.Change) []string {
			return slice.Map(group, func(c resolver.Change) string { return c.Bundle.Name() })
		}),
		Problems: slice.Map(ns.Problems, reportProblem),
		Findings: a.reportFindings(subject{namespace: ns.request.Namespace}),
	}
	if ns.path != nil {
		r.Steps, r.Images, r.Loops = slice.Map(ns.path.Steps, reportChanges), ns.path.Images, ns.path.Loops
	}
	return r
}

func reportVerdict(v resolver.Verdict) subscriptionReport {
	return subscriptionReport{
		Name: v.Subscription, Outcome: string(v.Outcome), Installed: nameOf(v.Installed), Bundle: nameOf(v.Bundle),
		Reason: string(v.Reason), Message: v.Message, Adopted: v.Adopted,
		Provisional: slice.Map(v.Provisional, catalog.ID.String), Deprecations: slice.Map(v.Deprecations, catalog.Deprecation.String),
	}
}

func reportExplained(e *resolver.Explanation) subscriptionReport {
	v, r := e.Verdict, reportVerdict(e.Verdict)
	r.Message += verdictHint(e)
	if v.Reason != "" || v.PassedOver != nil || v.Provisional != nil {
		r.Explanation, r.Remedies = e.String()+verdictHint(e), slice.Map(e.Remedies, resolver.Remedy.String)
	}
	return r
}

func reportChanges(changes []resolver.Change) []changeReport {
	return slice.Map(changes, func(c resolver.Change) changeReport {
		r := changeReport{
			Bundle: c.Bundle.Name(), Package: c.Bundle.Package(), Channel: c.Channel.Name(), Catalog: c.Catalog.String(),
			Image: c.Bundle.Image(), Replaces: nameOf(c.Replaces), RequiredBy: nameOf(c.RequiredBy),
			Provisional: slice.Map(c.Provisional, catalog.ID.String), Deprecations: slice.Map(c.Deprecations, catalog.Deprecation.String),
		}
		if c.Requirement != nil {
			r.Requirement = c.Requirement.String()
		}
		return r
	})
}

func nameOf(b *catalog.Bundle) string {
	if b == nil {
		return ""
	}
	return b.Name()
}
