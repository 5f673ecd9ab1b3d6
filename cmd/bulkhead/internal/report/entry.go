package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/imageset"
)

// Entry is one thing that a report says, once for all whom it concerns.
type Entry struct {
	finding.Group
	// Title, if set, stands in for the subjects.
	Title string
	// Label is a severity, an acceptance, or a kind of change.
	Label string
	// Upgrade is the one that it stops.
	Upgrade string
}

// Entries tells each cause among the findings once.
func (o Options) Entries(findings []finding.Finding) []Entry {
	groups := finding.ByCause(findings)
	if !o.Wide {
		groups = finding.Fold(groups)
	}
	return slice.Map(groups, func(g finding.Group) Entry {
		e := Entry{Group: g, Label: cmp.Or(string(g.Accepted), string(g.Severity))}
		id := catalog.ID{Namespace: g.Cause.Namespace, Name: g.Cause.Name}
		unsupplied := g.Action.Supply == finding.InputCatalog && id.Name != "" && g.Code != finding.NotChecked && g.Cause.Kind != imageset.Kind
		operators := slices.DeleteFunc(slices.Clone(g.Subjects), isCluster)
		switch {
		case unsupplied && len(operators) > 0 && g.Alike == 0:
			// What the command was merely not given has no code to look up, and is not worth a list.
			noun := "subscription"
			if operators[0].Extension != "" {
				noun = "extension"
			}
			e.Title, e.Code, e.Next = id.String(), "", ""
			e.Message = text.Count(len(operators), noun) + " cannot be checked without this catalog: " + g.Next
		case unsupplied:
			e.Title, e.Code = id.String(), ""
		case g.Code == finding.Code(resolver.ReasonCatalogUnavailable) && isCluster(g.Subject):
			e.Title = id.String()
		case g.Code == finding.NotRead && g.Cause.Kind == "Cluster":
			e.Title = "cluster"
		case g.Code == finding.NotChecked && g.Severity == resolver.SeverityNote:
			e.Code = ""
		}
		return e
	})
}

// isCluster reports whether a subject is no narrower than a cluster, as that of a finding about the input is.
func isCluster(s finding.Subject) bool { return s == finding.Subject{Cluster: s.Cluster} }

// Remark returns an entry that is no finding, such as a change.
func Remark(subject finding.Subject, label, message string) Entry {
	f := finding.Finding{Subject: subject, Message: message}
	return Entry{Group: finding.Group{Finding: f, Subjects: []finding.Subject{subject}}, Label: label}
}

// Merge makes one of the remarks that differ only in their subjects.
func Merge(remarks []Entry) []Entry {
	type wording struct{ title, label, message string }
	return slice.Map(group.By(remarks, func(e Entry) wording { return wording{e.Title, e.Label, e.Message} }), func(same []Entry) Entry {
		merged := same[0]
		merged.Subjects = slices.Concat(slice.Map(same, func(e Entry) []finding.Subject { return e.Subjects })...)
		return merged
	})
}

// Sort puts the gravest first, and then each namespace's causes before their consequences.
func Sort(entries []Entry) {
	order := []string{"error", "warning", "upgrade", "install", "movable", "note", string(finding.Known), string(finding.Ignored)}
	secondary := func(e Entry) int {
		if e.Consequence || e.Code == finding.RefusedByOLM {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(slices.Index(order, a.Label)-slices.Index(order, b.Label), cmp.Compare(a.namespace(), b.namespace()), secondary(a)-secondary(b))
	})
}

// namespace is "" for an entry about a catalog or the input.
func (e Entry) namespace() string {
	if e.Title != "" || len(e.Subjects) == 0 {
		return ""
	}
	return e.Subjects[0].Namespace
}

// within returns the subjects as each cluster would name them, each once.
func (e Entry) within() (subjects []finding.Subject) {
	for _, same := range group.By(slices.DeleteFunc(slices.Clone(e.Subjects), isCluster), finding.Subject.String) {
		subjects = append(subjects, same[0])
	}
	return subjects
}

func (e Entry) heading() string {
	subjects := e.within()
	differs := func(field func(finding.Subject) string) bool {
		return field(subjects[0]) == "" || slices.ContainsFunc(subjects, func(s finding.Subject) bool { return field(s) != field(subjects[0]) })
	}
	switch {
	case e.Title != "":
		return e.Title
	case len(subjects) == 0:
		return "input"
	case len(subjects) == 1:
		return subjects[0].String()
	case !differs(func(s finding.Subject) string { return s.Namespace }):
		return subjects[0].Namespace
	case !differs(func(s finding.Subject) string { return s.Package }):
		return subjects[0].Package
	case subjects[0].Subscription != "":
		return text.Count(len(subjects), "subscription")
	case subjects[0].Extension != "":
		return text.Count(len(subjects), "extension")
	case subjects[0].Package != "":
		return text.Count(len(subjects), "channel")
	}
	return text.Count(len(subjects), "namespace")
}

// headline is the message, with its place if that is all that names its subject, and its code.
func (e Entry) headline() string {
	line := e.Message
	if places := e.places(); len(places) == 1 && e.isAboutInput() {
		line = places[0] + ": " + line
	}
	if e.Code != "" {
		line += " [" + string(e.Code) + "]"
	}
	return line
}

// isAboutInput reports whether only a file and line say what it is about. An unreadable object's message has them.
func (e Entry) isAboutInput() bool {
	return e.Title == "" && isCluster(e.Subject) && e.Code != finding.UnreadableObject
}

func (e Entry) places() (places []string) {
	for _, same := range group.By(e.Findings, func(f finding.Finding) catalog.Position { return f.Position }) {
		if same[0].Position.File != "" {
			places = append(places, same[0].Position.String())
		}
	}
	return places
}

// detail is a labelled line under an entry's headline.
type detail struct {
	label, words string
	isCommand    bool
}

func (o Options) details(e Entry) (details []detail) {
	add := func(label, words string) { details = append(details, detail{label: label, words: words}) }
	list := func(items []string, most int) string {
		if o.Wide {
			most = len(items)
		}
		return text.List(items, "and", most)
	}
	if e.Alike > 0 {
		add("also", text.Count(e.Alike, "other")+" of this kind; -o wide lists them")
	}
	if subjects := e.within(); len(subjects) > 1 && e.Title == "" || len(subjects) > 0 && e.Title != "" && e.Next != "" {
		add("affects", list(slice.Map(subjects, finding.Subject.String), 6))
	}
	byCluster := group.By(e.Subjects, func(s finding.Subject) string { return s.Cluster })
	clusters := slice.Map(byCluster, func(same []finding.Subject) string { return same[0].Cluster })
	if o.Clusters > 2 && len(clusters) == o.Clusters {
		add("in", "all "+text.Count(o.Clusters, "cluster"))
	} else if o.Clusters > 1 && len(clusters) > 0 {
		longest := slices.MaxFunc(clusters, func(a, b string) int { return len(a) - len(b) })
		add("in", list(clusters, min(max(160/(len(longest)+1), 3), 12)))
	}
	if places := e.places(); len(places) > 1 && len(e.within()) == 0 || len(places) > 0 && o.Positions && !isCluster(e.Subject) {
		add("at", list(places, 3))
	}
	if e.Upgrade != "" {
		add("upgrade", e.Upgrade)
	}
	if len(e.Hence) > 0 {
		add("hence", strings.Join(slice.Map(e.Hence, func(code finding.Code) string { return string(code) }), ", "))
	}
	if e.Next != "" {
		add("next", e.Next)
	}
	return append(details, o.commands(e, clusters)...)
}

// commands has the entry's kubectl line for each of its first few clusters.
func (o Options) commands(e Entry, clusters []string) (details []detail) {
	const most = 3
	if len(e.Action.Kubectl) == 0 || e.Accepted != "" {
		return nil
	}
	if len(clusters) == 0 {
		clusters = []string{e.Cluster}
	}
	lines := slices.Compact(slice.Map(clusters, func(cluster string) string { return o.Command(cluster, e.Action.Kubectl) }))
	for i, line := range lines {
		if i == most && !o.Wide {
			return append(details, detail{label: "run", words: "the same in " + text.Count(len(lines)-most, "other cluster")})
		}
		details = append(details, detail{"run", line, true})
	}
	return details
}

// WordChange gives "ledger 2.5.0 -> 2.6.0", or "ledger 2.6.0" for an install.
func WordChange(change resolver.Change) string {
	if change.Replaces == nil {
		return text.Bundle(change.Bundle)
	}
	return change.Bundle.Package() + " " + text.Version(change.Replaces) + " -> " + text.Version(change.Bundle)
}
