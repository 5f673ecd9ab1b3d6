package olmv1

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// admission refuses what the ClusterExtension's CRD does, and its resolver would not mind.
func (in *inspector) admission(a Answer) []finding.Finding {
	const longestVersion = 64
	refuse := func(why, next string) []finding.Finding {
		return []finding.Finding{errorFinding(finding.Code(extension.ReasonInvalidExtension), "the API server will refuse the extension: "+why, next)}
	}
	switch i := slices.IndexFunc(a.Channels, func(name string) bool { return !extension.CanName(name) }); {
	case a.Path.First().Reason == extension.ReasonInvalidExtension:
	case i >= 0:
		return refuse(fmt.Sprintf("a channel's name may have only small letters, digits, dots and hyphens, unlike %q", a.Channels[i]),
			"leave out its channels, and limit it with a version range instead")
	case len(a.Version) > longestVersion:
		return refuse(fmt.Sprintf("its version is longer than %d characters", longestVersion), "shorten the range")
	case a.Namespace == "" && in.object(a.Extension) != nil:
		return refuse("it has no spec.namespace", "name the namespace in which it is to be installed")
	}
	return nil
}

// failing returns the condition in which OLM v1 records a failure, or nil.
func failing(conditions []metav1.Condition) *metav1.Condition {
	if c := meta.FindStatusCondition(conditions, "Progressing"); c != nil {
		stopped := c.Status == metav1.ConditionFalse && slices.Contains([]string{"Blocked", "InvalidConfiguration", "ProgressDeadlineExceeded"}, c.Reason)
		if stopped || c.Reason == "Retrying" {
			return c
		}
	}
	if c := meta.FindStatusCondition(conditions, "Installed"); c != nil && c.Status == metav1.ConditionFalse {
		return c
	}
	return nil
}

func quote(c *metav1.Condition) string {
	return strings.TrimSuffix(fmt.Sprintf("%s is %s (%s): %s", c.Type, c.Status, c.Reason, redact.Message(text.Fold(c.Message))), ": ")
}

// outdated reports whether the object's spec has changed since the condition was written.
func outdated(c *metav1.Condition, object metav1.Object) bool {
	return c.ObservedGeneration > 0 && c.ObservedGeneration < object.GetGeneration()
}

// recorded quotes the failure in an extension's status.
func (in *inspector) recorded(a Answer, foreseen []finding.Finding) []finding.Finding {
	object := in.object(a.Extension)
	if object == nil || failing(object.Status.Conditions) == nil {
		return nil
	}
	c := failing(object.Status.Conditions)
	f := errorFinding(finding.ExtensionFailed, "OLM v1 reports that "+quote(c), "repair what that message names; OLM v1 keeps trying")
	progressing := meta.FindStatusCondition(object.Status.Conditions, "Progressing")
	// A catalog that only we could not read explains nothing that the cluster reports.
	root := slices.IndexFunc(foreseen, func(f finding.Finding) bool {
		return f.Severity == resolver.SeverityError && f.Code != finding.Code(resolver.ReasonCatalogUnavailable) && len(in.request.Catalogs) > 0
	})
	switch {
	case outdated(c, object):
		f.Severity, f.Message, f.Next = resolver.SeverityNote, "before its spec was changed, "+f.Message, "see whether that recurs"
	case c.Reason == "Absent" && progressing != nil && progressing.Status == metav1.ConditionTrue:
		f.Severity, f.Next = resolver.SeverityWarning, "wait until it is installed"
	case root >= 0 && (len(a.Path.Steps) == 0 || foreseen[root].Code == finding.RefusedByOLM || slices.Contains(foreseen[root].Bundles, a.Path.Steps[0].Bundle.Name())):
		f.Consequence, f.Next, f.Action = true, foreseen[root].Next, foreseen[root].Action
	case c == progressing && c.Status == metav1.ConditionFalse:
		f.Next = "repair what that message names, then edit the extension; OLM v1 has stopped trying"
	}
	return []finding.Finding{f}
}

// refusedCatalogs names the selected catalogs that the cluster reports as failing. One
// that is not served fails every extension that selects it, whatever it holds.
func (in *inspector) refusedCatalogs(ctx context.Context, a Answer) (findings []finding.Finding) {
	first := a.Path.First()
	if first.Reason == extension.ReasonInvalidExtension {
		return nil
	}
	var unserved []string
	for _, c := range in.request.Selected(a.Extension) {
		object := in.objects.In("").ClusterCatalogs[c.ID.Name].Object
		if object == nil || len(object.Status.Conditions) == 0 {
			continue
		}
		serving, fault := meta.FindStatusCondition(object.Status.Conditions, "Serving"), failing(object.Status.Conditions)
		switch {
		case serving != nil && serving.Reason == "UserSpecifiedUnavailable":
			// Its spec says otherwise by now.
		case serving == nil || serving.Status != metav1.ConditionTrue:
			f := errorFinding(finding.RefusedByOLM, "OLM v1 resolves nothing for it while catalog "+c.ID.Name+" is not serving",
				"repair that catalog, or set its availabilityMode to Unavailable")
			if said := cmp.Or(fault, serving); said != nil {
				f.Message += "; its " + quote(said)
			}
			f.Cause, unserved = catalogReference(c.ID.Name), append(unserved, c.ID.Name)
			findings = append(findings, f)
		case fault != nil && c.ID == first.Catalog:
			findings = append(findings, finding.Finding{
				Code: finding.CatalogUnhealthy, Severity: resolver.SeverityWarning, Cause: catalogReference(c.ID.Name),
				Message: "catalog " + c.ID.Name + " serves its earlier content, since its " + quote(fault), Next: "repair what that message names",
			})
		}
	}
	if unserved == nil {
		return findings
	}
	without := a.Extension
	without.Selector = without.Selector.Without(unserved...)
	remedy := in.tryEdit(ctx, a.Extension, without, func(*catalog.Bundle) bool { return true })
	for i := range findings {
		switch f := &findings[i]; {
		case f.Code != finding.RefusedByOLM:
		case remedy != nil:
			f.Next, f.Action.ExtensionRemedy = f.Next+"; or set the extension's selector to "+without.Selector.String(), remedy
		case first.Reason == resolver.ReasonCatalogUnavailable || slices.Contains(unserved, first.Catalog.Name):
			f.Next = "repair that catalog"
		}
	}
	return findings
}
