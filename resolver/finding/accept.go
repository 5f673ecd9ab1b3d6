package finding

import (
	"slices"

	"github.com/bulkhead/bulkhead/resolver"
)

// Acceptance says why a finding fails nothing.
type Acceptance string

// The acceptances. The zero value is none.
const (
	Ignored Acceptance = "ignored" // its code was accepted
	Known   Acceptance = "known"   // the baseline has it
)

// Accept names the findings that a user has chosen to live with. The zero Accept names none.
type Accept struct {
	Codes []Code
	// Baseline has those of an earlier run. One of the same subject and code is known, unless it has become an error.
	// One about a package must name no further bundle. For a subject as wide as a namespace,
	// the cause, file and bundles must agree too, where the baseline has them.
	Baseline []Finding
}

// Mark sets Accepted in each finding.
func (a Accept) Mark(findings []Finding) {
	type identity struct {
		Subject
		code Code
	}
	earlier := map[identity][]Finding{}
	for _, f := range a.Baseline {
		earlier[identity{f.Subject, f.Code}] = append(earlier[identity{f.Subject, f.Code}], f)
	}
	for i, f := range findings {
		same := func(old Finding) bool {
			if f.Severity == resolver.SeverityError && old.Severity != "" && old.Severity != f.Severity {
				return false
			}
			hasNewBundle := old.Bundles != nil && slices.ContainsFunc(f.Bundles, func(name string) bool { return !slices.Contains(old.Bundles, name) })
			if f.hasOperator() {
				return f.Package == "" || !hasNewBundle
			}
			return !hasNewBundle && (old.Cause == Reference{} || old.Cause == f.Cause) && (old.Position.File == "" || old.Position.File == f.Position.File)
		}
		id := identity{f.Subject, f.Code}
		switch j := slices.IndexFunc(earlier[id], same); {
		case slices.Contains(a.Codes, f.Code):
			findings[i].Accepted = Ignored
		case j >= 0:
			if findings[i].Accepted = Known; f.Code == NotRead && earlier[id][j].Position.File != "" {
				earlier[id] = slices.Delete(earlier[id], j, j+1) // a file's second is not its first
			}
		}
	}
}

// IsGap reports whether the finding is an error that was not accepted. No answer that has one is complete.
func (f Finding) IsGap() bool { return f.Severity == resolver.SeverityError && f.Accepted == "" }

// Gaps returns the findings that are gaps.
func Gaps(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return !f.IsGap() })
}
