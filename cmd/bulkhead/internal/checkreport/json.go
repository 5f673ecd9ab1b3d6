package checkreport

import (
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/clusters"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Data is the output that scripts read. Fields may be added, never changed.
type Data struct {
	Catalogs   []catalogData    `json:"catalogs"`
	Namespaces []namespaceData  `json:"namespaces"`
	Extensions []extensionData  `json:"extensions,omitempty"`
	Errors     []errorData      `json:"errors,omitempty"`
	Findings   []report.Finding `json:"findings,omitempty"`
	// Install is the first of Installs, which is left out if that is all.
	Install  *effectData   `json:"install,omitempty"`
	Installs []*effectData `json:"installs,omitempty"`
}

type catalogData struct {
	Cluster  string        `json:"cluster,omitempty"`
	Catalog  string        `json:"catalog"`
	State    string        `json:"state"`
	Reason   string        `json:"reason,omitempty"`
	Message  string        `json:"message,omitempty"`
	Priority int           `json:"priority,omitempty"`
	Packages int           `json:"packages,omitempty"`
	Problems []problemData `json:"problems,omitempty"`
}

type problemData struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

type namespaceData struct {
	Cluster       string             `json:"cluster,omitempty"`
	Namespace     string             `json:"namespace"`
	Subscriptions []subscriptionData `json:"subscriptions"`
	Changes       []report.Change    `json:"changes"`
	Groups        [][]string         `json:"groups,omitempty"`
	Problems      []problemData      `json:"problems,omitempty"`
	Steps         [][]report.Change  `json:"steps,omitzero"`
	Images        []string           `json:"images,omitempty"`
	Loops         bool               `json:"loops,omitempty"`
	Findings      []report.Finding   `json:"findings,omitempty"`
}

type subscriptionData struct {
	Name         string           `json:"name"`
	Outcome      string           `json:"outcome"`
	Installed    string           `json:"installed,omitempty"`
	Bundle       string           `json:"bundle,omitempty"`
	Reason       string           `json:"reason,omitempty"`
	Message      string           `json:"message"`
	Explanation  string           `json:"explanation,omitempty"`
	Remedies     []string         `json:"remedies,omitempty"`
	Adopted      bool             `json:"adopted,omitempty"`
	Provisional  []string         `json:"provisional,omitempty"`
	Deprecations []string         `json:"deprecations,omitempty"`
	Findings     []report.Finding `json:"findings,omitempty"`
}

type errorData struct {
	Cluster   string `json:"cluster,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Message   string `json:"message"`
}

type effectData struct {
	Cluster       string            `json:"cluster,omitempty"`
	Namespace     string            `json:"namespace"`
	Subscriptions []string          `json:"subscriptions"`
	Added         []report.Change   `json:"added,omitempty"`
	Dropped       []report.Change   `json:"dropped,omitempty"`
	Disturbed     []disturbanceData `json:"disturbed,omitempty"`
	Problems      []problemData     `json:"problems,omitempty"`
}

type disturbanceData struct {
	Before subscriptionData `json:"before"`
	After  subscriptionData `json:"after"`
}

// Data returns what -o json and -o yaml print.
func (a *Answer) Data() Data {
	d := Data{Catalogs: []catalogData{}, Namespaces: []namespaceData{}}
	for _, c := range a.Clusters {
		name := c.Cluster.Name
		for _, declared := range c.catalogs() {
			d.Catalogs = append(d.Catalogs, catalogDataOf(name, declared))
		}
		for _, ns := range c.Namespaces {
			d.Namespaces = append(d.Namespaces, a.namespaceData(c, ns))
		}
		for _, e := range c.Extensions {
			d.Extensions = append(d.Extensions, a.extensionData(c, e))
		}
		for _, e := range c.Cluster.Objects.Errors() {
			d.Errors = append(d.Errors, errorData{name, e.Kind, e.Namespace, e.Name, e.File, e.Line, redact.Message(e.Err.Error()) + report.LimitHint(e.Err)})
		}
		d.Findings = append(d.Findings, a.options.JSON(a.about[c.subject("", "")])...)
		for _, e := range c.effects() {
			d.Installs = append(d.Installs, effectDataOf(name, e))
		}
	}
	if len(d.Installs) > 0 {
		d.Install = d.Installs[0]
	}
	if len(d.Installs) == 1 {
		d.Installs = nil
	}
	return d
}

// catalogs are those that were loaded.
func (c Cluster) catalogs() []*clusters.Catalog {
	if c.Cluster.Err != nil {
		return nil
	}
	return c.Input.Declared
}

func (c Cluster) effects() []check.Effect {
	if c.Preview == nil {
		return nil
	}
	return c.Preview.Effects
}

func catalogDataOf(cluster string, c *clusters.Catalog) catalogData {
	status := kube.CatalogSourceStatus(v1alpha1.CatalogSourceStatus{}, c.Spec, c.Health, time.Time{})
	d := catalogData{
		Cluster: cluster, Catalog: c.Spec.ID.String(), State: string(c.Health.State), Priority: c.Spec.Priority,
		Reason: string(status.Reason), Message: redact.Message(status.Message) + report.LimitHint(c.View.Err),
	}
	if c.View.Usable() {
		d.Packages = len(c.View.Snapshot.Packages())
		hints := map[string]bool{}
		for _, p := range c.View.Snapshot.Problems() {
			hint := report.ProblemHint(c.View.Snapshot, p)
			d.Problems = append(d.Problems, problemData{string(p.Reason), p.String() + hint})
			if !hints[hint] {
				d.Message, hints[hint] = d.Message+hint, true
			}
		}
	}
	return d
}

func problemDataOf(p resolver.Problem) problemData {
	return problemData{string(p.Reason), wordProblem(p)}
}

func (a *Answer) namespaceData(c Cluster, ns check.Namespace) namespaceData {
	d := namespaceData{
		Cluster: c.Cluster.Name, Namespace: ns.Name,
		Subscriptions: slice.Map(ns.Explanations, func(e *resolver.Explanation) subscriptionData {
			s := verdictData(e.Verdict)
			s.Message += verdictHint(e)
			if s.Explanation = explanationOf(e); s.Explanation != "" {
				s.Remedies = slice.Map(e.Remedies, resolver.Remedy.String)
			}
			s.Findings = a.options.Inside(a.about[c.subject(ns.Name, s.Name)])
			return s
		}),
		Changes: report.Changes(ns.Result.Changes),
		Groups: slice.Map(ns.Result.Groups(), func(group []resolver.Change) []string {
			return slice.Map(group, func(c resolver.Change) string { return c.Bundle.Name() })
		}),
		Problems: slice.Map(ns.Result.Problems, problemDataOf),
		Findings: a.options.Inside(a.about[c.subject(ns.Name, "")]),
	}
	if ns.Path != nil {
		d.Steps, d.Images, d.Loops = slice.Map(ns.Path.Steps, report.Changes), ns.Path.Images, ns.Path.Loops
	}
	return d
}

// explanationOf returns "" for a subscription that has the best there is, and for certain.
func explanationOf(e *resolver.Explanation) string {
	if v := e.Verdict; v.Reason == "" && v.PassedOver == nil && v.Provisional == nil {
		return ""
	}
	return strings.TrimSuffix(e.String(), "\n") + verdictHint(e)
}

func verdictData(v resolver.Verdict) subscriptionData {
	return subscriptionData{
		Name: v.Subscription, Outcome: string(v.Outcome), Installed: report.NameOf(v.Installed), Bundle: report.NameOf(v.Bundle),
		Reason: string(v.Reason), Message: v.Message, Adopted: v.Adopted,
		Provisional: slice.Map(v.Provisional, catalog.ID.String), Deprecations: slice.Map(v.Deprecations, catalog.Deprecation.String),
	}
}

func effectDataOf(cluster string, e check.Effect) *effectData {
	return &effectData{
		Cluster: cluster, Namespace: e.Namespace, Subscriptions: slice.Map(e.Proposed, func(v resolver.Verdict) string { return v.Subscription }),
		Added: report.Changes(e.Added), Dropped: report.Changes(e.Dropped), Problems: slice.Map(e.Problems, problemDataOf),
		Disturbed: slice.Map(e.Verdicts, func(d resolver.VerdictDifference) disturbanceData {
			return disturbanceData{verdictData(d.Before), verdictData(d.After)}
		}),
	}
}
