package finding_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func errorOf(cluster, subscription string, code finding.Code, cause, message string) finding.Finding {
	return finding.Finding{
		Code: code, Severity: resolver.SeverityError, Cause: finding.Reference{Kind: "Subscription", Name: cause}, Message: message,
		Subject: finding.Subject{Cluster: cluster, Namespace: "shop", Subscription: subscription},
	}
}

func TestByCause(t *testing.T) {
	follows := errorOf("east", "till", finding.ResolutionFailed, "till", "OLM says so too")
	follows.Consequence = true
	got := slice.Map(finding.ByCause([]finding.Finding{
		{Code: finding.NotChecked, Severity: resolver.SeverityNote, Message: "no CRDs"},
		errorOf("east", "cart", finding.CSVFailed, "store", "store has timed out"),
		errorOf("east", "store", finding.CSVFailed, "store", "worded otherwise"),
		errorOf("west", "cart", finding.CSVFailed, "store", "store has timed out"),
		errorOf("lab", "cart", finding.CSVFailed, "store", "store cannot be pulled"),
		errorOf("east", "till", finding.PlanFailed, "till", "its plan has failed"),
		follows,
	}), func(g finding.Group) string { return fmt.Sprint(g.Message, " ", len(g.Subjects), g.Hence) })
	want := []string{"store has timed out 3 []", "store cannot be pulled 1 []", "its plan has failed 1 [ResolutionFailed]", "no CRDs 0 []"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFoldCountsNotesAndHidesNoOperatorsError(t *testing.T) {
	var findings []finding.Finding
	for i := range 241 {
		name := fmt.Sprint("n", i)
		findings = append(findings, finding.Finding{Code: finding.PassedOver, Severity: resolver.SeverityNote, Message: name}, errorOf("", name, finding.CSVFailed, name, name))
	}
	folded := finding.Fold(finding.ByCause(findings))
	if last := folded[len(folded)-1]; len(folded) != 242 || last.Code != finding.PassedOver || last.Alike != 240 {
		t.Errorf("got %d groups, of which the last is %s with %d alike", len(folded), last.Code, last.Alike)
	}
}

func TestABaselineAcceptsOnlyWhatItHad(t *testing.T) {
	unread := func(file string) finding.Finding {
		return finding.Finding{Code: finding.NotRead, Severity: resolver.SeverityError, Position: catalog.Position{File: file}}
	}
	findings := []finding.Finding{
		errorOf("east", "cart", finding.CSVFailed, "another cause", "other words"),
		errorOf("west", "cart", finding.CSVFailed, "", ""),
		errorOf("east", "till", finding.CSVFailed, "", ""),
		errorOf("east", "cart", finding.PlanFailed, "", ""),
		errorOf("east", "cart", finding.KubeVersion, "", ""),
		unread("old.yaml"), unread("new.yaml"), unread("old.yaml"),
	}
	finding.Accept{
		Codes: []finding.Code{finding.KubeVersion}, Baseline: []finding.Finding{errorOf("east", "cart", finding.CSVFailed, "", ""), unread("old.yaml")},
	}.Mark(findings)
	got := slice.Map(findings, func(f finding.Finding) finding.Acceptance { return f.Accepted })
	if want := []finding.Acceptance{finding.Known, "", "", "", finding.Ignored, finding.Known, "", ""}; !slices.Equal(got, want) || len(finding.Gaps(findings)) != 5 {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABaselineAcceptsNothingWorse(t *testing.T) {
	warning := errorOf("", "cart", finding.BlocksClusterUpgrade, "", "")
	warning.Severity = resolver.SeverityWarning
	lacking := func(bundles ...string) finding.Finding {
		return finding.Finding{Code: finding.NotMirrored, Severity: resolver.SeverityError, Bundles: bundles}
	}
	stranding := func(bundles ...string) finding.Finding {
		return finding.Finding{Code: finding.Stranded, Severity: resolver.SeverityError, Subject: finding.Subject{Package: "cart", Channel: "stable"}, Bundles: bundles}
	}
	findings := []finding.Finding{warning, errorOf("", "cart", finding.BlocksClusterUpgrade, "", ""), lacking("a"), lacking("a", "c"), stranding("a"), stranding("a", "c")}
	finding.Accept{Baseline: []finding.Finding{warning, lacking("a", "b"), stranding("a", "b")}}.Mark(findings)
	got := slice.Map(findings, func(f finding.Finding) finding.Acceptance { return f.Accepted })
	if want := []finding.Acceptance{finding.Known, "", finding.Known, "", finding.Known, ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
