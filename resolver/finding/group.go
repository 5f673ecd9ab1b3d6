package finding

import (
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/resolver"
)

// Group is one cause, with all whom it concerns.
type Group struct {
	// Finding words the cause, and is as grave as the gravest of Findings.
	Finding
	// Findings are those that it stands for.
	Findings []Finding
	// Subjects are theirs, each once. One that is only a cluster is left out if another is in that cluster.
	Subjects []Subject
	// Hence has, if there is one subject in each cluster, the codes of its findings that only follow from this.
	Hence []Code
	// Alike counts the other groups that [Fold] has merged into it.
	Alike int
}

// ByCause tells each cause once, gravest first. Within a cluster, findings of one Code
// and Cause are one group; and groups that read the same are one, whatever their clusters.
// A finding that only follows from an error of its own subject is just named in Hence.
func ByCause(findings []Finding) []Group {
	hasError := map[Subject]bool{}
	for _, f := range findings {
		hasError[f.Subject] = hasError[f.Subject] || f.IsGap() && !f.Consequence
	}
	var roots []Finding
	hence := map[Subject][]Code{}
	for _, f := range findings {
		switch {
		case !f.Consequence || !hasError[f.Subject]:
			roots = append(roots, f)
		case !slices.Contains(hence[f.Subject], f.Code):
			hence[f.Subject] = append(hence[f.Subject], f.Code)
		}
	}
	var causes []Group
	for _, same := range group.By(roots, causeOf) {
		g := groupOf(same)
		if len(g.Subjects) == 1 && g.IsGap() {
			g.Hence = hence[g.Subjects[0]]
			delete(hence, g.Subjects[0])
		}
		causes = append(causes, g)
	}
	var groups []Group
	for _, same := range group.By(causes, wordingOf) {
		groups = append(groups, merge(same))
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return Compare(a.Finding, b.Finding) })
	return groups
}

// Fold shortens a long report. Where more than three groups are of one kind, the first stands for
// all. That holds for notes, for what was accepted, and for faults of the input that have one next step.
func Fold(groups []Group) (folded []Group) {
	const mostApart = 3
	type kind struct {
		code, unchecked Code
		severity        resolver.Severity
		accepted        Acceptance
		next            string
	}
	kindOf := func(g Group) (k kind, folds bool) {
		k = kind{code: g.Code, unchecked: g.Unchecked, severity: g.Severity, accepted: g.Accepted}
		if g.Severity == resolver.SeverityNote || g.Accepted != "" {
			return k, true
		}
		k.next = g.Next
		return k, g.Subject == Subject{Cluster: g.Cluster}
	}
	byKind := map[kind][]Group{}
	for _, g := range groups {
		if k, folds := kindOf(g); folds {
			byKind[k] = append(byKind[k], g)
		}
	}
	told := map[kind]bool{}
	for _, g := range groups {
		switch k, folds := kindOf(g); {
		case !folds || len(byKind[k]) <= mostApart:
			folded = append(folded, g)
		case !told[k]:
			all := merge(byKind[k])
			all.Alike, all.Hence, told[k] = len(byKind[k])-1, nil, true
			folded = append(folded, all)
		}
	}
	return folded
}

type cause struct {
	cluster  string
	code     Code
	object   Reference
	accepted Acceptance
	// message tells apart what the object does not.
	message string
}

func causeOf(f Finding) cause {
	c := cause{cluster: f.Cluster, code: f.Code, object: f.Cause, accepted: f.Accepted}
	switch {
	case f.Code == UnreadableObject && f.Cause.Kind == "Subscription":
		c.code = Code(resolver.ReasonInvalidSubscription)
	case f.Cause.Name == "" || f.Subject == Subject{Cluster: f.Cluster} && f.Code != Code(resolver.ReasonCatalogUnavailable):
		c.message = f.Message
	}
	return c
}

// groupOf takes its words from a finding about the input, which has the file's line
// or the catalog's error; failing that, from one that is its subject's own fault.
func groupOf(same []Finding) Group {
	rank := func(f Finding) int {
		switch {
		case f.Subject == Subject{Cluster: f.Cluster}:
			return 0
		case !f.Consequence && f.Code != RefusedByOLM:
			return 1
		}
		return 2
	}
	g := Group{Finding: slices.MinFunc(same, func(a, b Finding) int { return rank(a) - rank(b) }), Findings: same, Subjects: subjectsOf(same)}
	g.Severity = slices.MinFunc(same, Compare).Severity
	return g
}

type wording struct {
	code                          Code
	severity                      resolver.Severity
	accepted                      Acceptance
	message, next, kubectl, hence string
	lacking                       Reference
}

func wordingOf(g Group) wording {
	if g.Action.Supply == InputCatalog && g.Cause.Name != "" && g.Code != NotChecked { // one flag cures them all
		return wording{severity: g.Severity, accepted: g.Accepted, lacking: g.Cause}
	}
	w := wording{code: g.Code, severity: g.Severity, accepted: g.Accepted, message: g.Message, next: g.Next, kubectl: strings.Join(g.Action.Kubectl, " ")}
	for _, code := range g.Hence {
		w.hence += string(code) + " "
	}
	return w
}

func merge(groups []Group) Group {
	merged := groups[0]
	merged.Findings = nil
	for _, g := range groups {
		merged.Findings = append(merged.Findings, g.Findings...)
	}
	merged.Subjects = subjectsOf(merged.Findings)
	return merged
}

func subjectsOf(findings []Finding) (subjects []Subject) {
	seen := map[Subject]bool{{}: true}
	for _, f := range findings {
		if cluster := (Subject{Cluster: f.Cluster}); f.Subject != cluster {
			seen[cluster] = true
		}
	}
	for _, f := range findings {
		if !seen[f.Subject] {
			seen[f.Subject], subjects = true, append(subjects, f.Subject)
		}
	}
	return subjects
}
