package cli

import (
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

const (
	codeCatalogUnavailable = finding.Code(resolver.ReasonCatalogUnavailable)
	codeCatalogNotFound    = finding.Code(resolver.ReasonCatalogNotFound)

	// codeUnreadableObject is the command's own.
	codeUnreadableObject finding.Code = "UnreadableObject"
)

// limitedCodes are the verdicts that a limit or the budget can bring about.
var limitedCodes = []finding.Code{finding.Code(resolver.ReasonIneligible), finding.Code(resolver.ReasonMissingDependency), finding.Code(resolver.ReasonUndecided)}

// find returns the findings of the resolved namespaces, and then those of the run.
func (a *answer) find(ctx context.Context) ([]finding.Finding, error) {
	resolutions := slice.Map(a.resolved, func(ns resolved) kube.Resolution {
		return kube.Resolution{Request: ns.request, Result: ns.Result, Explanations: ns.explanations}
	})
	only, views := a.flags.namespace, viewsOf(a.catalogs)
	for _, namespace := range a.objects.Namespaces() {
		if only != "" && namespace != only { // its changes can clash with those that were asked about
			resolutions = append(resolutions, kube.Resolution{Request: a.request(namespace, views), Background: true})
		}
	}
	options := kube.FindingOptions{KubeVersion: a.kubeVersion, OpenShiftVersion: a.openShiftVersion, Describe: true}
	if a.live != nil {
		options.Unlisted = a.live.Unlisted
	}
	findings, err := a.objects.Findings(ctx, resolutions, options)
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
		return f.Unchecked == finding.BlocksClusterUpgrade && a.live != nil && !a.live.OpenShift
	})
	hints := map[subject]string{}
	for _, ns := range a.resolved {
		for _, e := range ns.explanations {
			hints[subject{ns.request.Namespace, e.Verdict.Subscription}] = verdictHint(e)
		}
	}
	for i, f := range findings {
		if slices.Contains(limitedCodes, f.Code) {
			findings[i].Message += hints[subjectOf(f)]
		}
	}
	return slices.Concat(slice.Map(findings, a.inTermsOfFlags), a.remarks, a.catalogFindings()), err
}

// inTermsOfFlags words the next step for what a flag can supply, which the library cannot know.
func (a *answer) inTermsOfFlags(f finding.Finding) finding.Finding {
	f.Message = redact.Message(f.Message)
	switch {
	case f.Code == finding.NotChecked && f.Cause.Kind == "" && f.Unchecked == finding.KubeVersion:
		f.Next = "give --kube-version or --openshift-version"
	case f.Code == finding.NotChecked && f.Cause.Kind == "" && f.Unchecked == finding.BlocksClusterUpgrade:
		f.Next = "give --openshift-version, if the cluster is OpenShift"
	case a.unsupplied(f):
		f.Next = a.howToSupply(catalogOf(f))
	}
	return f
}

func catalogOf(f finding.Finding) catalog.ID {
	return catalog.ID{Namespace: f.Cause.Namespace, Name: f.Cause.Name}
}

// unsupplied reports whether a finding is about a catalog that the command was not told
// where to find, as opposed to one that is broken, or absent from a list of the cluster's.
func (a *answer) unsupplied(f finding.Finding) bool {
	if f.Cause.Kind != v1alpha1.CatalogSourceKind {
		return false
	}
	if c, declared := a.catalog(catalogOf(f)); declared {
		return f.Code == codeCatalogUnavailable && c.health.Reason == catalog.ReasonNoLocation
	}
	return f.Code == codeCatalogNotFound && a.mayExist(catalogOf(f), f.Namespace)
}

// mayExist reports whether a catalog that nothing declares could be in the cluster, and visible from the namespace.
func (a *answer) mayExist(id catalog.ID, namespace string) bool {
	listed := slices.ContainsFunc(a.catalogs, func(c loaded) bool { return c.spec.UID != "" })
	if a.live != nil {
		listed = !slices.Contains(a.live.Unlisted, v1alpha1.CatalogSourceKind)
	}
	misnamed := slices.ContainsFunc(a.catalogs, func(c loaded) bool { return c.spec.ID.Name == id.Name || text.Misspells(id.Name, c.spec.ID.Name) })
	return !listed && !misnamed && id.Name != "" && (id.Namespace == namespace || slices.Contains(a.flags.globalNamespaces, id.Namespace))
}

func (a *answer) howToSupply(id catalog.ID) string {
	next := "give --catalog " + id.String() + "=LOCATION"
	if _, declared := a.catalog(id); declared && a.live == nil && !a.flags.connect {
		next += ", or --connect"
	}
	return next
}

// catalogFindings has one finding for each catalog that failed, whoever subscribes to it.
func (a *answer) catalogFindings() (findings []finding.Finding) {
	for _, c := range a.catalogs {
		if c.view.Usable() {
			continue
		}
		id := c.spec.ID
		f := finding.Finding{
			Code: codeCatalogUnavailable, Severity: resolver.SeverityWarning,
			Cause:   finding.Reference{Kind: v1alpha1.CatalogSourceKind, Namespace: id.Namespace, Name: id.Name},
			Message: "catalog " + id.String() + " cannot be read: " + c.report().Message,
			Next:    "repair it, or give --catalog " + id.String() + "=LOCATION",
		}
		switch {
		case c.location != "":
			f.Severity, f.Next = resolver.SeverityError, "correct the catalog, or its location in --catalog"
		case c.health.Reason == catalog.ReasonNoLocation:
			f.Severity, f.Message, f.Next = resolver.SeverityNote, "catalog "+id.String()+" was not read", a.howToSupply(id)
		}
		findings = append(findings, f)
	}
	return findings
}
