package check

import (
	"cmp"
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// unread is the report on a cluster of which nothing is known.
func unread(c Cluster, options Options) *Report {
	r := &Report{Cluster: Cluster{Name: c.Name, Objects: new(kube.Objects), Err: c.Err}, Options: options}
	r.add(finding.Finding{
		Code: finding.NotRead, Severity: resolver.SeverityError, Cause: finding.Reference{Kind: "Cluster"},
		Message: "the cluster is not checked: " + redact.Message(c.Err.Error()), Next: "make it readable, or leave it out",
		Action: finding.Action{Raise: catalog.LimitOf(c.Err)},
	})
	return r
}

// inputFindings says what could not be read, less what is known to be outside the question. Their subject is the input.
func inputFindings(c Cluster, options Options) (findings []finding.Finding) {
	for _, e := range c.Objects.Errors() {
		findings = append(findings, finding.Finding{
			Code: finding.UnreadableObject, Severity: resolver.SeverityError, Message: e.Error(), Action: finding.Action{Raise: catalog.LimitOf(e)},
			Cause: finding.Reference{Kind: e.Kind, Namespace: e.Namespace, Name: e.Name}, Position: catalog.Position{File: e.File, Line: e.Line},
		})
	}
	findings = slices.Concat(findings, c.Objects.InputFindings(), unlistedFindings(c, options), c.Findings)
	for i, f := range findings {
		findings[i].Cause.Namespace, findings[i].Subject = cmp.Or(f.Cause.Namespace, f.Namespace), finding.Subject{}
		findings[i].Message = redact.Message(f.Message)
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return !bearsOn(f.Cause, c, options) })
}

// bearsOn reports whether an object may matter to the namespaces that are asked about.
func bearsOn(object finding.Reference, c Cluster, options Options) bool {
	shared := object.Kind != v1alpha1.SubscriptionKind && c.isGlobal(object.Namespace)
	return object.Namespace == "" || shared || options.asksAbout(object.Namespace)
}

// essentialKinds are those without which an answer could be wrong, and not just less full.
var essentialKinds = []string{
	v1alpha1.SubscriptionKind, v1alpha1.ClusterServiceVersionKind, operatorsv1.OperatorGroupKind, v1alpha1.CatalogSourceKind,
	"ClusterExtension", "ClusterCatalog",
}

func unlistedFindings(c Cluster, options Options) (findings []finding.Finding) {
	for _, same := range group.By(c.Unlisted, func(r finding.Reference) string { return r.Kind }) {
		kind := same[0].Kind
		if kind == "ClusterCatalog" && !c.hasExtensions() {
			continue
		}
		f := finding.Finding{
			Code: finding.NotChecked, Severity: resolver.SeverityNote, Cause: finding.Reference{Kind: kind}, Action: finding.Action{Supply: finding.InputObjects},
		}
		var places []string
		for _, where := range same {
			asked := where.Namespace == "" && len(options.Namespaces) == 0 || where.Namespace != "" && bearsOn(where, c, options)
			if asked && slices.Contains(essentialKinds, kind) {
				f.Code, f.Severity, f.Next = finding.NotRead, resolver.SeverityError, "grant that permission, or ask only about a namespace in which you have it"
			}
			places = append(places, cmp.Or(where.Namespace, "the cluster as a whole"))
		}
		f.Message = "no permission to list " + kind + "s in " + text.List(places, "or", 4)
		findings = append(findings, f)
	}
	return findings
}

// unlistedKinds are those whose absence from a namespace that is asked about proves nothing.
func unlistedKinds(c Cluster, options Options) (kinds []string) {
	for _, where := range c.Unlisted {
		namespaced := slices.ContainsFunc(kube.Kinds(), func(k kube.Kind) bool { return k.Kind == where.Kind && k.Namespaced })
		if !namespaced || where.Namespace != "" && bearsOn(where, c, options) {
			kinds = append(kinds, where.Kind)
		}
	}
	return kinds
}

// hasNoneOf reports whether a note asks for what a live cluster is known not to have.
func (c Cluster) hasNoneOf(note finding.Finding) bool {
	switch kind := note.Cause.Kind; {
	case !c.Live || note.Code != finding.NotChecked:
		return false
	case note.Action.Supply == finding.InputObjects && (kind == "CustomResourceDefinition" || kind == v1alpha1.ClusterServiceVersionKind):
		return !slices.ContainsFunc(c.Unlisted, func(where finding.Reference) bool { return where.Kind == kind })
	}
	return note.Action.Supply == finding.InputOpenShiftVersion && !c.OpenShift
}
