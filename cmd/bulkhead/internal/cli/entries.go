package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// subject is a subscription, a namespace or, if it is zero, the run.
type subject struct{ namespace, subscription string }

func subjectOf(f finding.Finding) subject { return subject{f.Namespace, f.Subscription} }

func (s subject) String() string {
	if s.subscription == "" {
		return s.namespace
	}
	return s.namespace + "/" + s.subscription
}

func wordSubjects(subjects []subject) string {
	const mostNamed = 6
	return text.List(slice.Map(subjects, subject.String), "and", mostNamed)
}

// entry is one thing that the report says, once for all whom it concerns.
type entry struct {
	subjects []subject
	// title, if set, stands in for the subjects.
	title   string
	label   string // a severity, or a kind of change
	message string
	code    finding.Code
	// upgrade is the one that it stops.
	upgrade string
	// consequences are the codes of the findings that follow from it, and have no entry.
	consequences []string
	next         string
	// secondary says that it follows from the fault of another subscription.
	secondary bool
}

// compare puts the gravest first, and then each namespace's causes before their consequences.
func (e entry) compare(other entry) int {
	order := []string{"error", "warning", "upgrade", "install", "note"}
	byLabel := cmp.Compare(slices.Index(order, e.label), slices.Index(order, other.label))
	switch first := cmp.Or(byLabel, cmp.Compare(e.namespace(), other.namespace())); {
	case first != 0 || e.secondary == other.secondary:
		return first
	case e.secondary:
		return 1
	}
	return -1
}

// namespace is "" for an entry about a catalog or the run.
func (e entry) namespace() string {
	if e.title != "" || len(e.subjects) == 0 {
		return ""
	}
	return e.subjects[0].namespace
}

// foldAlike merges the entries that differ only in their subjects.
func foldAlike(entries []entry) []entry {
	type wording struct{ title, label, message, upgrade, consequences, next string }
	alike := group.By(entries, func(e entry) wording {
		return wording{e.title, e.label, e.message, e.upgrade, strings.Join(e.consequences, " "), e.next}
	})
	return slice.Map(alike, func(same []entry) entry {
		folded := same[0]
		folded.subjects = slices.Concat(slice.Map(same, func(e entry) []subject { return e.subjects })...)
		return folded
	})
}
