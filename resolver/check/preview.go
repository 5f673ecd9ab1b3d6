package check

import (
	"cmp"
	"context"
	"slices"
	"time"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Proposal is a change to a cluster that has not been made.
type Proposal struct {
	// Apply has objects to create or update. A new Subscription yields to all that exist.
	Apply []runtime.Object
	// Catalogs has the content of the CatalogSources in Apply, where that is new.
	Catalogs []catalog.View
	// Delete has objects to remove, before the others are applied.
	Delete []runtime.Object
	// Install has packages to subscribe to.
	Install []Install
}

func (p Proposal) isEmpty() bool { return len(p.Apply)+len(p.Delete)+len(p.Install) == 0 }

// Preview is the difference that a proposal makes.
type Preview struct {
	// WillWork says that none of Findings is a gap, that no proposed Subscription is held
	// back by a fault, and that no other is newly held back.
	WillWork bool
	// Findings are those of the proposed operators, those that they bring upon others, and
	// whatever could not be read or checked. The gravest come first, and otherwise in that order.
	Findings []finding.Finding
	// Proposed names the operators that are created or updated, in the order given.
	Proposed []finding.Subject
	// Effects has the namespaces in which something is proposed, or would differ.
	Effects []Effect
}

// Effect is the difference in one namespace.
type Effect struct {
	Namespace string
	// Proposed has the verdicts of the Subscriptions that are created or updated.
	Proposed []resolver.Verdict
	// Group is the OperatorGroup that an [Install] has brought with it, if it needs one.
	Group *operatorsv1.OperatorGroup
	// Difference has only the other subscriptions among its Verdicts.
	resolver.Difference
}

// preview surveys the cluster with the proposal and then, on what is left of the budgets, without it.
func preview(ctx context.Context, before Cluster, options Options) (*Report, error) {
	after, proposed, groups, err := propose(ctx, before, options)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(proposed, func(s finding.Subject) bool { return s.Extension != "" }) {
		options.everyExtension = true
	}
	r, err := survey(ctx, after, options, func(request *resolver.Request) { queueBehind(request, before) })
	if err != nil {
		return nil, err
	}
	left := r.budgets()
	options.Path = false
	without, err := survey(ctx, before, options, func(request *resolver.Request) {
		request.Budget = cmp.Or(left[request.Namespace], request.Budget)
	})
	if err != nil {
		return nil, err
	}
	r.add(r.otherChoices(proposed)...)
	p := &Preview{Proposed: proposed, Findings: broughtBy(proposed, without.Findings, r.Findings), Effects: effects(proposed, without, r)}
	for i, e := range p.Effects {
		p.Effects[i].Group = groups[e.Namespace]
	}
	p.WillWork = !slices.ContainsFunc(p.Findings, func(f finding.Finding) bool { return f.IsGap() || holdsBack(f) })
	r.Preview = p
	return r, nil
}

// otherChoices says of each proposed subscription that has no error if stock OLM would give it another bundle than its verdict does.
func (r *Report) otherChoices(proposed []finding.Subject) (findings []finding.Finding) {
	for _, s := range proposed {
		i := slices.IndexFunc(r.Namespaces, func(ns Namespace) bool { return ns.Name == s.Namespace })
		if i < 0 || r.Options.OwnResolver || slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Subject == s && f.IsGap() }) {
			continue
		}
		ours, _ := r.Namespaces[i].Result.Verdict(s.Subscription)
		stock, _ := r.Namespaces[i].Stock.Verdict(s.Subscription)
		if ours.Bundle == nil || stock.Bundle == nil || ours.Bundle.Name() == stock.Bundle.Name() || ours.Reason == resolver.ReasonNotUpgradeable {
			continue
		}
		findings = append(findings, finding.Finding{
			Code: finding.DiffersFromOLM, Severity: resolver.SeverityWarning, Subject: s, Bundles: []string{stock.Bundle.Name()},
			Cause:   finding.Reference{Kind: v1alpha1.SubscriptionKind, Namespace: s.Namespace, Name: s.Subscription},
			Message: "stock OLM would choose " + text.Bundle(stock.Bundle) + ", not " + text.Bundle(ours.Bundle) + ": it knows nothing of version ranges, rules or provided APIs",
			Next:    "to hold a version under stock OLM, name it as startingCSV, with Manual approval",
		})
	}
	return findings
}

// holdsBack reports whether a warning says that an operator will not get where it was sent.
func holdsBack(f finding.Finding) bool {
	advice := []finding.Code{
		finding.AwaitingApproval, finding.CSVInstalling, finding.CatalogUnhealthy, finding.BlocksClusterUpgrade, finding.MixedApproval, finding.LeavesDefaultChannel,
	}
	return f.Severity == resolver.SeverityWarning && f.Accepted == "" && (f.Subscription != "" || f.Extension != "") && !slices.Contains(advice, f.Code)
}

// propose returns the cluster with the proposal carried out, the operators that
// it creates or updates, and by namespace the groups that its installs need.
func propose(ctx context.Context, c Cluster, options Options) (after Cluster, proposed []finding.Subject, groups map[string]*operatorsv1.OperatorGroup, err error) {
	after, groups = c, map[string]*operatorsv1.OperatorGroup{}
	p := options.Proposal
	after.Objects = c.Objects.Clone()
	after.Objects.Delete(p.Delete...)
	apply := func(objects []runtime.Object) {
		after.Objects.Apply(objects...)
		for _, object := range objects {
			if subject, ok := operatorOf(object); ok {
				subject.Cluster = c.Name
				proposed = append(proposed, subject)
			}
		}
	}
	apply(p.Apply)
	after.Catalogs = slices.DeleteFunc(slices.Clone(c.Catalogs), func(view catalog.View) bool {
		return c.declares(view.ID) && !after.declares(view.ID) || slices.ContainsFunc(p.Catalogs, func(other catalog.View) bool { return other.ID == view.ID })
	})
	after.Catalogs = append(after.Catalogs, p.Catalogs...)
	placements, err := place(ctx, after, options)
	if err != nil {
		return after, nil, nil, err
	}
	for _, placed := range placements {
		objects, err := placed.objects(after)
		if err != nil {
			return after, nil, nil, err
		}
		if group, ok := objects[0].(*operatorsv1.OperatorGroup); ok {
			groups[group.Namespace] = group
		}
		apply(objects)
	}
	return after, proposed, groups, nil
}

func (c Cluster) declares(id catalog.ID) bool {
	return slices.ContainsFunc(slices.Concat(c.Objects.CatalogSpecs(), c.Objects.ClusterCatalogSpecs()), func(s kube.CatalogSpec) bool { return s.ID == id })
}

// operatorOf returns the subject that an object is, if it is a Subscription or a ClusterExtension.
func operatorOf(object runtime.Object) (finding.Subject, bool) {
	named, ok := object.(interface {
		GetNamespace() string
		GetName() string
	})
	if !ok {
		return finding.Subject{}, false
	}
	_, typed := object.(*v1alpha1.Subscription)
	switch kind := object.GetObjectKind().GroupVersionKind(); {
	case typed || kind.Kind == v1alpha1.SubscriptionKind && kind.Group == v1alpha1.GroupName:
		return finding.Subject{Namespace: named.GetNamespace(), Subscription: named.GetName()}, true
	case kind.Kind == "ClusterExtension":
		return finding.Subject{Extension: named.GetName()}, true
	}
	return finding.Subject{}, false
}

// queueBehind dates the subscriptions that were there before but have no date, as manifests
// do not, as if they had just been created. New ones, which stay undated, then go last.
func queueBehind(request *resolver.Request, before Cluster) {
	var latest time.Time
	for _, s := range request.Subscriptions {
		if s.Created.After(latest) {
			latest = s.Created
		}
	}
	existing := before.Objects.Subscriptions(request.Namespace)
	for i, s := range request.Subscriptions {
		if s.Created.IsZero() && slices.ContainsFunc(existing, func(old *v1alpha1.Subscription) bool { return old.Name == s.Name }) {
			request.Subscriptions[i].Created = latest.Add(time.Second)
		}
	}
}

// leavesDoubt reports whether a finding is about input that any proposal may rest on. An unreadable
// operator or catalog is not: it counts as invalid or failed, which shows in those that it harms.
func leavesDoubt(f finding.Finding) bool {
	contained := []string{v1alpha1.SubscriptionKind, v1alpha1.CatalogSourceKind, "ClusterExtension", "ClusterCatalog"}
	return f.Code == finding.NotChecked || f.Code == finding.NotRead || f.Code == finding.UnreadableObject && !slices.Contains(contained, f.Cause.Kind)
}

// broughtBy returns the findings of the proposed operators, then the new ones of others, then those that leave doubt.
func broughtBy(proposed []finding.Subject, before, after []finding.Finding) []finding.Finding {
	type identity struct {
		finding.Subject
		code     finding.Code
		severity resolver.Severity
		cause    finding.Reference
	}
	identify := func(f finding.Finding) identity { return identity{f.Subject, f.Code, f.Severity, f.Cause} }
	old := map[identity]bool{}
	for _, f := range before {
		old[identify(f)] = true
	}
	var own, others, unknown []finding.Finding
	for _, f := range after {
		switch {
		case slices.Contains(proposed, f.Subject):
			own = append(own, f)
		case leavesDoubt(f):
			unknown = append(unknown, f)
		case !old[identify(f)]:
			others = append(others, f)
		}
	}
	brought := slices.Concat(own, others, unknown)
	slices.SortStableFunc(brought, finding.Compare)
	return brought
}

func effects(proposed []finding.Subject, before, after *Report) (effects []Effect) {
	results := func(r *Report) map[string]*resolver.Result {
		byName := map[string]*resolver.Result{}
		for _, ns := range r.Namespaces {
			byName[ns.Name] = ns.Result
		}
		return byName
	}
	was, is := results(before), results(after)
	names := slices.Concat(before.Cluster.Objects.Namespaces(), after.Cluster.Objects.Namespaces())
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		result := cmp.Or(is[name], new(resolver.Result))
		isProposed := func(subscription string) bool {
			return slices.Contains(proposed, finding.Subject{Cluster: after.Cluster.Name, Namespace: name, Subscription: subscription})
		}
		e := Effect{Namespace: name, Difference: resolver.Diff(cmp.Or(was[name], new(resolver.Result)), result)}
		e.Verdicts = slices.DeleteFunc(e.Verdicts, func(d resolver.VerdictDifference) bool { return isProposed(d.Subscription) })
		e.Proposed = slices.DeleteFunc(slices.Clone(result.Subscriptions), func(v resolver.Verdict) bool { return !isProposed(v.Subscription) })
		if len(e.Proposed)+len(e.Verdicts)+len(e.Added)+len(e.Dropped)+len(e.Problems) > 0 {
			effects = append(effects, e)
		}
	}
	return effects
}
