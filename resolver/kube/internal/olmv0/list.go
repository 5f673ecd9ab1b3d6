package olmv0

import (
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// findingList files a namespace's findings under the subscriptions that they concern.
type findingList struct {
	first   upgrades.Step
	users   *bundleUsers                 // at first
	entries map[string][]finding.Finding // by subscription; "" for the namespace itself
}

func newFindingList(first upgrades.Step) *findingList {
	l := &findingList{first: first, entries: map[string][]finding.Finding{}}
	l.users = l.usersAt(first)
	return l
}

// known returns the name of a subscription that exists, and "" for one that a later step would generate.
func (l *findingList) known(subscription string) string {
	v, _ := l.first.Answer.Verdict(subscription)
	return v.Subscription
}

// bundleUsers says which of the existing subscriptions have or need each bundle, at one step.
type bundleUsers struct {
	result    *resolver.Result
	holders   map[string][]string // the subscriptions that have a bundle or are getting it, by its name
	requirers map[string][]string // the bundles that need one; nil until asked for
}

func (l *findingList) usersAt(step upgrades.Step) *bundleUsers {
	u := &bundleUsers{result: step.Answer, holders: map[string][]string{}}
	for _, s := range step.State.Subscriptions {
		if l.known(s.Name) == "" {
			continue
		}
		v, _ := step.Answer.Verdict(s.Name)
		names := []string{s.CurrentCSV, s.InstalledCSV, nameOf(v.Installed), nameOf(v.Bundle)}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			u.holders[name] = append(u.holders[name], s.Name)
		}
	}
	delete(u.holders, "")
	return u
}

func nameOf(b *catalog.Bundle) string {
	if b == nil {
		return ""
	}
	return b.Name()
}

// add drops a finding that the subscription already has, unless that one came at second hand.
func (l *findingList) add(subscription string, f finding.Finding) {
	f.Namespace, f.Subscription, f.Message, f.Next = l.first.State.Namespace, subscription, text.Status(f.Message), text.Status(f.Next)
	known := l.entries[subscription]
	switch i := slices.IndexFunc(known, func(k finding.Finding) bool { return k.Code == f.Code && k.Cause == f.Cause }); {
	case i < 0:
		l.entries[subscription] = append(known, f)
	case known[i].Consequence && !f.Consequence:
		known[i] = f
	}
}

// addAbout files a finding about a bundle under its subscriptions, and under those
// that need it if it is an error or has none. Failing both, it is the namespace's.
func (l *findingList) addAbout(users *bundleUsers, bundle string, f finding.Finding) {
	holders := users.holders[bundle]
	for _, subscription := range holders {
		l.add(subscription, f)
	}
	if len(holders) > 0 && f.Severity != resolver.SeverityError {
		return
	}
	if len(users.concerned(bundle)) == 0 {
		l.add("", f)
	}
	f.Consequence = f.Consequence || len(holders) > 0
	l.tellDependents(users, bundle, f)
}

// addFor files a finding about a subscription, and an error under those that need its bundle too.
func (l *findingList) addFor(v resolver.Verdict, f finding.Finding) {
	l.add(v.Subscription, f)
	if v.Bundle != nil && f.Severity == resolver.SeverityError {
		f.Consequence = true
		l.tellDependents(l.users, v.Bundle.Name(), f)
	}
}

func (l *findingList) tellDependents(users *bundleUsers, bundle string, f finding.Finding) {
	f.Message = "in a dependency, " + f.Message
	for _, subscription := range users.dependents(bundle) {
		l.add(subscription, f)
	}
}

// concerned returns the subscriptions that have the bundle, then those that need it.
func (u *bundleUsers) concerned(bundle string) []string {
	return slices.Concat(u.holders[bundle], u.dependents(bundle))
}

// dependents returns the subscriptions whose bundles need this one, directly or not.
func (u *bundleUsers) dependents(bundle string) (subscriptions []string) {
	if u.requirers == nil {
		u.requirers = map[string][]string{}
		for _, d := range dependenciesOf(u.result) {
			u.requirers[nameOf(d.Provider)] = append(u.requirers[nameOf(d.Provider)], d.Requirer.Name())
		}
	}
	seen := map[string]bool{bundle: true}
	for queue := []string{bundle}; len(queue) > 0; queue = queue[1:] {
		for _, requirer := range u.requirers[queue[0]] {
			if !seen[requirer] {
				seen[requirer], queue = true, append(queue, requirer)
				subscriptions = append(subscriptions, u.holders[requirer]...)
			}
		}
	}
	return subscriptions
}

// dependenciesOf gives none for an undecided namespace, whose requirements may be too costly to test.
func dependenciesOf(result *resolver.Result) []resolver.Dependency {
	if upgrades.Undecided(result) {
		return nil
	}
	return result.Dependencies()
}

// find returns the subscription's first finding that passes the test.
func (l *findingList) find(subscription string, test func(finding.Finding) bool) (finding.Finding, bool) {
	if i := slices.IndexFunc(l.entries[subscription], test); i >= 0 {
		return l.entries[subscription][i], true
	}
	return finding.Finding{}, false
}

func (l *findingList) firstError(subscription string, test func(finding.Finding) bool) (finding.Finding, bool) {
	return l.find(subscription, func(f finding.Finding) bool { return f.Severity == resolver.SeverityError && test(f) })
}

func hasCause(cause finding.Reference) func(finding.Finding) bool {
	return func(f finding.Finding) bool { return f.Cause == cause }
}

func hasCode(codes ...finding.Code) func(finding.Finding) bool {
	return func(f finding.Finding) bool { return slices.Contains(codes, f.Code) }
}

// sorted puts each subscription's gravest findings first. Otherwise they stay in
// the order found, which has causes before their consequences.
func (l *findingList) sorted() (findings []finding.Finding) {
	for _, subscription := range slices.Sorted(maps.Keys(l.entries)) {
		slices.SortStableFunc(l.entries[subscription], finding.Compare)
		findings = append(findings, l.entries[subscription]...)
	}
	return findings
}

func (in *inspection) csvReference(name string) finding.Reference {
	return finding.Reference{Kind: v1alpha1.ClusterServiceVersionKind, Namespace: in.namespace, Name: name}
}

func (in *inspection) subscriptionReference(name string) finding.Reference {
	return finding.Reference{Kind: v1alpha1.SubscriptionKind, Namespace: in.namespace, Name: name}
}

func (in *inspection) namespaceReference() finding.Reference {
	return finding.Reference{Kind: "Namespace", Name: in.namespace}
}

func catalogReference(id catalog.ID) finding.Reference {
	return finding.Reference{Kind: v1alpha1.CatalogSourceKind, Namespace: id.Namespace, Name: id.Name}
}
