package olmv1

import (
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// advice is the next step for a verdict that no edit helps.
var advice = map[resolver.Reason]string{
	extension.ReasonInvalidExtension:      "correct the extension",
	resolver.ReasonCatalogNotFound:        "supply the ClusterCatalogs, or correct the extension's selector",
	resolver.ReasonCatalogUnavailable:     "restore that catalog; the extension needs no change",
	resolver.ReasonAwaitingCatalog:        "restore that catalog; the extension needs no change",
	resolver.ReasonPackageNotFound:        "create it again with the right packageName, or add a ClusterCatalog that has the package",
	resolver.ReasonChannelNotFound:        "correct its channels",
	resolver.ReasonOutOfRange:             "correct its version",
	resolver.ReasonNoUpgradePath:          "ask the catalog's maintainers for a way to upgrade from it",
	extension.ReasonAmbiguousCatalog:      "give the catalogs different priorities, or the extension a selector",
	extension.ReasonUnsupportedDependency: askAuthors,
	extension.ReasonUnsupportedBundle:     "tell the catalog's maintainers",
	resolver.ReasonUndecided:              "try again with a larger budget",
}

func errorFinding(code finding.Code, message, next string) finding.Finding {
	return finding.Finding{Code: code, Severity: resolver.SeverityError, Message: message, Next: next}
}

// foreseen returns the steps that will be refused or, if there are none, how the way ends badly.
func (in *inspector) foreseen(ctx context.Context, a Answer, w way) (findings []finding.Finding) {
	for _, failed := range w.failures {
		f := failed.Finding
		f.Message = fmt.Sprintf("%s will be refused%s: %s", text.Bundle(failed.bundle), wordLater(failed.after), f.Message)
		findings = append(findings, f)
	}
	if findings == nil {
		findings = ending(a)
	}
	// Another version is no cure for a clash, and no edit is one for a catalog that was not read.
	if findings == nil || findings[0].Code == finding.APIOwnedElsewhere || a.Path.Final.Awaiting != nil {
		return findings
	}
	if remedy := in.remedy(ctx, a.Extension, w); remedy != nil {
		for i := range findings {
			next := remedy.String()
			if findings[i].Code == finding.UnsafeCRDChange || findings[i].Code == finding.StoredVersionDropped {
				next += "; or, to go further, " + findings[i].Next
			}
			findings[i].Next, findings[i].Action.ExtensionRemedy = next, remedy
		}
	}
	return findings
}

func wordLater(steps int) string {
	if steps == 0 {
		return ""
	}
	return ", after " + text.Count(steps, "other upgrade")
}

// ending makes a finding of the last verdict, unless all is well.
func ending(a Answer) []finding.Finding {
	v, later := a.Path.Final, len(a.Path.Steps) > 0
	f := errorFinding(finding.Code(v.Reason), v.Message, advice[v.Reason])
	switch v.Reason {
	case "":
		if v.OutOfReach == nil {
			return nil
		}
		f = errorFinding(finding.Code(resolver.ReasonNoUpgradePath),
			fmt.Sprintf("it stays at %s, though %s suits its channels and version", text.Bundle(v.Bundle), text.Version(v.OutOfReach)), advice[resolver.ReasonNoUpgradePath])
		f.Severity = resolver.SeverityWarning
	case resolver.ReasonUndecided:
		f.Action.Supply = finding.InputBudget
	case resolver.ReasonCatalogNotFound:
		if v.Tolerated {
			f.Severity, f.Message = resolver.SeverityWarning, f.Message+", so it will never be upgraded"
		}
	case resolver.ReasonCatalogUnavailable, resolver.ReasonAwaitingCatalog:
		f.Cause = catalogReference(v.Awaiting[0].Name)
	case resolver.ReasonPackageNotFound, resolver.ReasonChannelNotFound:
		if a.Installed.Name != "" {
			f.Next = "it is not published there: ask its publisher, or select a catalog that has it"
		}
	}
	// A refused bundle is a failure, whenever it comes.
	if v.Outcome == resolver.OutcomeHeld && v.Refused == nil && v.Reason != resolver.ReasonUndecided && (later || v.Reason == resolver.ReasonAwaitingCatalog) {
		f.Severity = resolver.SeverityWarning
	}
	if later {
		f.Message = fmt.Sprintf("once it has %s, %s", text.Bundle(a.Path.Steps[len(a.Path.Steps)-1].Bundle), f.Message)
	}
	return []finding.Finding{f}
}

// remedy returns the best one none of whose steps would be refused, or nil.
func (in *inspector) remedy(ctx context.Context, e extension.Extension, w way) *extension.Remedy {
	// Each round learns of more bundles that fail, at the cost of fetching their manifests.
	const rounds = 4
	refused := map[*catalog.Bundle]bool{}
	for range rounds {
		for _, failed := range w.failures {
			refused[failed.bundle] = true
		}
		remedies, _ := extension.Remedies(ctx, in.request, e, func(b *catalog.Bundle) bool { return refused[b] }) // only the end of ctx is left to fail it
		if len(remedies) == 0 {
			return nil
		}
		w.failures = nil
		for _, remedy := range remedies {
			failures, works := in.try(ctx, remedy.Edits)
			if works {
				return &remedy
			}
			w.failures = append(w.failures, failures...)
		}
	}
	return nil
}

// try judges the steps that follow from each edit.
func (in *inspector) try(ctx context.Context, edits []extension.Edit) (failures []failedStep, works bool) {
	for _, edit := range edits {
		path, err := extension.UpgradePath(ctx, in.request, edit.Extension)
		if err != nil || path.Final.Reason != "" {
			return nil, false
		}
		failures = slices.Concat(failures, in.judgeWay(ctx, edit.Extension, path).failures)
	}
	return failures, len(failures) == 0
}

// tryEdit returns the remedy that consists of one edit, or nil if that does not end well.
func (in *inspector) tryEdit(ctx context.Context, from, to extension.Extension, suits func(last *catalog.Bundle) bool) *extension.Remedy {
	path, err := extension.UpgradePath(ctx, in.request, to)
	if err != nil || path.Final.Reason != "" || !suits(path.Final.Bundle) || from.GoesBack(path.Final.Bundle) || len(in.judgeWay(ctx, to, path).failures) > 0 {
		return nil
	}
	edit := extension.Edit{Extension: to}
	for _, step := range path.Steps {
		edit.Installs = append(edit.Installs, step.Bundle)
	}
	return &extension.Remedy{From: from, Edits: []extension.Edit{edit}, Bundle: path.Final.Bundle}
}
