package olmv0

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// Findings is [kube.Objects.Findings].
func Findings(ctx context.Context, o *store.Store, resolutions []Resolution, options FindingOptions) ([]finding.Finding, error) {
	s, err := newInspector(o, options)
	if err != nil {
		return nil, err
	}
	inspections := make([]*inspection, len(resolutions))
	for i := range resolutions {
		inspections[i] = s.inspect(&resolutions[i])
		s.selectors.know(resolutions[i].Request.Catalogs)
	}
	slices.SortStableFunc(inspections, func(a, b *inspection) int { return cmp.Compare(a.namespace, b.namespace) })
	// Every namespace's changes are known before any is judged, since they can clash.
	for _, in := range inspections {
		if err := in.resolve(ctx); err != nil {
			return nil, fmt.Errorf("namespace %s: %w", in.namespace, err)
		}
		for _, change := range changesOf(in.way) {
			s.checks.owners.add(in.group, change.Bundle.APIs(), owner{bundle: change.Bundle.Name()})
		}
	}
	var findings []finding.Finding
	claimsAPIs := !options.ForeseenOnly && slices.ContainsFunc(inspections, (*inspection).claimsAPIs)
	for _, in := range inspections {
		if !in.ours.Background {
			findings = append(findings, in.findings(ctx)...)
		} else if claimsAPIs && in.hasUnknownInstall() {
			s.skipped.add(skippedCheck{lackRivals, in.namespace})
		}
		in.ours.Request.Budget = in.budget.Left()
	}
	// A simulation that was cut short looks like one that found no cure.
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return append(findings, s.skipped.notes(s.input.onlyManifests)...), nil
}

// inspector holds what the namespaces of one call of Findings share.
type inspector struct {
	objects     *store.Store
	options     FindingOptions
	input       input
	checks      *installChecks
	selectors   *selectorCheck
	nextRelease nextRelease
	skipped     skippedChecks

	fatalProblems map[*catalog.Snapshot]string
}

func newInspector(o *store.Store, options FindingOptions) (s *inspector, err error) {
	s = &inspector{
		objects: o, options: options, input: inputOf(o, options.Unlisted), checks: newInstallChecks(o),
		selectors: newSelectorCheck(o, options.Describe, options.Puller), skipped: skippedChecks{}, fatalProblems: map[*catalog.Snapshot]string{},
	}
	s.nextRelease, err = newNextRelease(options.OpenShiftVersion)
	if err != nil {
		return nil, err
	}
	s.checks.kube, err = newKubeRules(options)
	return s, err
}

// inspection is the work on one namespace.
type inspection struct {
	*inspector
	ns        *store.Namespace
	namespace string
	group     operatorGroup
	manual    *v1alpha1.Subscription // the first with Manual approval, or nil
	ours      *Resolution
	budget    *simulate.Budget
	// first is the request as the cluster's resolver sees it, and what that would do if it did not refuse.
	first upgrades.Step
	// way is where that resolver takes the namespace, once the upgrades that are under way have finished.
	way upgrades.Way
	// refusals are those of first.
	refusals []refusal
	trials   int
	// retarget is the edit to the OperatorGroup that suits every operator; nil until sought.
	retarget *nextStep
}

func (s *inspector) inspect(ours *Resolution) *inspection {
	namespace := ours.Request.Namespace
	return &inspection{
		inspector: s, ns: s.objects.In(namespace), namespace: namespace, group: groupOf(s.objects, namespace),
		manual: firstManual(s.objects.In(namespace)), ours: ours, budget: simulate.NewBudget(ours.Request.Budget),
	}
}

// findings gathers those of the namespace. Each phase sees what the earlier ones found.
func (in *inspection) findings(ctx context.Context) []finding.Finding {
	l := newFindingList(in.first)
	in.refusals = in.refusalsOf(in.first)
	if in.options.ForeseenOnly {
		in.judgeWay(ctx, l)
		in.foreseeRefusals(l)
		return l.sorted()
	}
	in.judgeGroup(l)
	in.judgeWay(ctx, l)
	in.readPlans(l)
	in.readCSVs(l)
	in.readCatalogHealth(l)
	in.readVerdicts(ctx, l)
	in.judgeEnd(ctx, l)
	in.foreseeRefusals(l)
	in.advise(ctx, l)
	findings := l.sorted()
	for i, f := range findings {
		findings[i].Position = cmp.Or(
			in.objects.Position(v1alpha1.SubscriptionKind, f.Namespace, f.Subscription),
			in.objects.Position(f.Cause.Kind, f.Cause.Namespace, f.Cause.Name))
	}
	return findings
}

func (in *inspection) packageOf(s resolver.Subscription) *catalog.Package {
	return upgrades.Package(in.first.State.Catalogs, s)
}

// subscription takes the name of one that the request has.
func (in *inspection) subscription(name string) resolver.Subscription {
	all := in.first.State.Subscriptions
	return all[slices.IndexFunc(all, func(s resolver.Subscription) bool { return s.Name == name })]
}
