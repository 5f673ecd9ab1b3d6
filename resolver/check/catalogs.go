package check

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// catalogFindings has one finding for each catalog that failed, whoever subscribes to it.
func catalogFindings(c Cluster, options Options) (findings []finding.Finding) {
	for _, view := range c.Catalogs {
		id, required := view.ID, slices.Contains(c.Required, view.ID)
		cause := referenceTo(id)
		if view.Usable() || !required && !bearsOn(cause, c, options) {
			continue
		}
		f := finding.Finding{
			Code: finding.Code(resolver.ReasonCatalogUnavailable), Severity: resolver.SeverityWarning,
			Cause: cause, Position: c.Objects.Position(cause), Message: "catalog " + id.String() + " cannot be read", Next: "repair it",
			Action: finding.Action{Raise: catalog.LimitOf(view.Err)},
		}
		if view.Err != nil {
			f.Message += ": " + redact.Message(text.Status(view.Err.Error()))
		}
		switch {
		case catalog.ReasonOf(view.Err) == catalog.ReasonNoLocation:
			f.Severity, f.Message, f.Next = resolver.SeverityNote, "catalog "+id.String()+" was not read", "supply its content"
			f.Action.Supply = finding.InputCatalog
		case required:
			f.Severity = resolver.SeverityError
		}
		findings = append(findings, f)
	}
	return findings
}

func referenceTo(id catalog.ID) finding.Reference {
	if id.Namespace == "" {
		return finding.Reference{Kind: "ClusterCatalog", Name: id.Name}
	}
	return finding.Reference{Kind: v1alpha1.CatalogSourceKind, Namespace: id.Namespace, Name: id.Name}
}

// lacksCatalog reports whether the input just does not have the content of a catalog that a
// namespace subscribes to, as opposed to one that is broken, mistyped, or known not to exist.
func (c Cluster) lacksCatalog(cause finding.Reference, from string) bool {
	id := catalog.ID{Namespace: cause.Namespace, Name: cause.Name}
	if cause != referenceTo(id) {
		return false
	}
	if i := slices.IndexFunc(c.Catalogs, func(view catalog.View) bool { return view.ID == id }); i >= 0 {
		return catalog.ReasonOf(c.Catalogs[i].Err) == catalog.ReasonNoLocation
	}
	listed := slices.ContainsFunc(c.Objects.CatalogSources(), func(source *v1alpha1.CatalogSource) bool { return source.UID != "" })
	if c.Live {
		listed = !slices.Contains(c.Unlisted, finding.Reference{Kind: cause.Kind, Namespace: id.Namespace})
	}
	misnamed := slices.ContainsFunc(c.Catalogs, func(view catalog.View) bool {
		return view.ID.Namespace != "" && (view.ID.Name == id.Name || text.Misspells(id.Name, view.ID.Name))
	})
	return !listed && !misnamed && id.Name != "" && (id.Namespace == from || c.isGlobal(id.Namespace))
}
