package olmv0

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// Findings says what stock OLM will fail on in the given namespaces, and what it
// has recorded there. They come by namespace and subscription, each one's root
// cause first; the notes of what was not checked come last. It fails only if ctx
// ends, or a request or version is malformed.
func Findings(ctx context.Context, o *store.Store, resolutions []Resolution, options FindingOptions) ([]finding.Finding, error) {
	s, err := newInspector(o, options)
	if err != nil {
		return nil, err
	}
	// Every namespace's changes are known before any is judged, since they can clash.
	inspections := make([]*inspection, len(resolutions))
	sorted := make([]*Resolution, len(resolutions))
	for i := range resolutions {
		sorted[i] = &resolutions[i]
	}
	slices.SortStableFunc(sorted, byNamespace)
	for i, r := range sorted {
		inspections[i], err = s.begin(ctx, r)
		if err != nil {
			return nil, fmt.Errorf("namespace %s: %w", r.Request.Namespace, err)
		}
	}
	var findings []finding.Finding
	for _, in := range inspections {
		if !in.ours.Background {
			findings = append(findings, in.findings(ctx)...)
		}
		if options.Steps {
			way, err := upgrades.Follow(ctx, in.ours.Request, upgrades.Options{Budget: in.budget, Fetch: options.Describe})
			if err != nil {
				return nil, err
			}
			in.ours.Steps, in.ours.Final = upgrades.Changes(way), way.End.Answer
		}
		in.ours.Request.Budget = in.budget.Left()
	}
	// A simulation that was cut short looks like one that found no cure.
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return append(findings, s.skipped.notes()...), nil
}

func byNamespace(a, b *Resolution) int { return cmp.Compare(a.Request.Namespace, b.Request.Namespace) }

// inspector holds what the namespaces of one call of Findings share.
type inspector struct {
	objects     *store.Store
	options     FindingOptions
	checks      *installChecks
	nextRelease nextRelease
	skipped     skippedChecks
	// Whether the input has any of the cluster's own. If not, they may just have been left out.
	hasClusterCatalogs, hasPlans bool

	fatalProblems map[*catalog.Snapshot]string
}

func newInspector(o *store.Store, options FindingOptions) (s *inspector, err error) {
	s = &inspector{
		objects: o, options: options, checks: newInstallChecks(o), skipped: skippedChecks{},
		fatalProblems: map[*catalog.Snapshot]string{},
	}
	for _, name := range o.AllNamespaces() {
		ns := o.In(name)
		s.hasClusterCatalogs = s.hasClusterCatalogs || fromCluster(ns.CatalogSources)
		s.hasPlans = s.hasPlans || len(ns.Plans) > 0
	}
	s.nextRelease, err = newNextRelease(options.OpenShiftVersion)
	if err != nil {
		return nil, err
	}
	s.checks.kube, err = newKubeRules(options)
	return s, err
}

func (s *inspector) listed(kind string) bool { return !slices.Contains(s.options.Unlisted, kind) }

// inspection is the work on one namespace.
type inspection struct {
	*inspector
	ns        *store.Namespace
	namespace string
	group     operatorGroup
	ours      *Resolution
	budget    *simulate.Budget
	// first is the request as the cluster's resolver sees it, and what that would do if it did not refuse.
	first  upgrades.Step
	trials trials
	// retarget is the edit to the OperatorGroup that suits every operator; nil until sought.
	retarget *string
}

func (s *inspector) begin(ctx context.Context, ours *Resolution) (in *inspection, err error) {
	namespace := ours.Request.Namespace
	in = &inspection{inspector: s, ns: s.objects.In(namespace), namespace: namespace, group: groupOf(s.objects, namespace), ours: ours, budget: simulate.NewBudget(ours.Request.Budget)}
	if ours.Result == nil {
		step, err := upgrades.Next(ctx, ours.Request, upgrades.Options{Budget: in.budget})
		if err != nil {
			return nil, err
		}
		ours.Result = step.Answer
	}
	stock, differs := asStock(ours.Request)
	ours.Stock = ours.Result
	if differs {
		step, err := upgrades.Next(ctx, stock, upgrades.Options{Budget: in.budget})
		if err != nil {
			return nil, err
		}
		ours.Stock = step.Answer
	}
	in.first = upgrades.Step{State: stock, Answer: ours.Stock}
	if s.options.OwnResolver {
		in.first = upgrades.Step{State: ours.Request, Answer: ours.Result}
	}
	for _, change := range in.first.Answer.Changes {
		s.checks.owners.add(in.group, change.Bundle, false)
	}
	return in, nil
}

// asStock strips a request of what OLM's resolver knows nothing about, and reports
// whether there was any. Adoption stays on, so that a need for it shows in the result.
func asStock(request resolver.Request) (resolver.Request, bool) {
	differs := len(request.Rules) > 0 || len(request.ProvidedAPIs) > 0 || request.NoAdoption || request.OnOutage == resolver.OutageHold
	request.Rules, request.ProvidedAPIs, request.NoAdoption, request.OnOutage = nil, nil, false, resolver.OutageOmit
	request.Subscriptions, request.Installed = slices.Clone(request.Subscriptions), slices.Clone(request.Installed)
	for i, s := range request.Subscriptions {
		differs = differs || s.VersionRange != ""
		request.Subscriptions[i].VersionRange = ""
	}
	for i, installed := range request.Installed {
		differs = differs || installed.NotUpgradeable != nil
		request.Installed[i].NotUpgradeable = nil
	}
	return request, differs
}

// findings gathers those of the namespace. Each step sees what the earlier ones found.
func (in *inspection) findings(ctx context.Context) []finding.Finding {
	l := newFindingList(in.first)
	groups, faulty := groupFinding(in.objects, in.namespace)
	faulty = faulty && (groups.Code != finding.NoOperatorGroup || in.listed(operatorsv1.OperatorGroupKind))
	if faulty {
		for _, s := range in.first.State.Subscriptions {
			l.add(s.Name, groups)
		}
	}
	in.foresee(ctx, l, faulty && groups.Severity == resolver.SeverityError)
	in.readPlans(l)
	in.readCSVs(ctx, l)
	in.readCatalogHealth(l)
	in.readVerdicts(ctx, l)
	in.foreseeRefusal(l)
	in.advise(ctx, l)
	findings := l.sorted()
	for i, f := range findings {
		findings[i].Position = cmp.Or(
			in.objects.Position(v1alpha1.SubscriptionKind, f.Namespace, f.Subscription),
			in.objects.Position(f.Cause.Kind, f.Cause.Namespace, f.Cause.Name))
	}
	return findings
}

// foresee judges the bundles that OLM would install.
func (in *inspection) foresee(ctx context.Context, l *findingList, groupless bool) {
	for _, change := range in.first.Answer.Changes {
		j := in.judgeChange(ctx, change)
		for _, g := range j.skipped {
			// If the namespace is known to have no one group, no further input would help.
			if g != (skippedCheck{lackTargets, in.namespace}) || !groupless {
				in.skipped.add(g)
			}
		}
		for _, failure := range j.failures {
			l.addAbout(change.Bundle.Name(), finding.Finding{
				Code: failure.code, Severity: resolver.SeverityError, Cause: in.csvReference(change.Bundle.Name()),
				Message: wordFailure(change.Bundle, failure),
				Next:    cmp.Or(in.cure(ctx, l.concerned(change.Bundle.Name()), failure.code), failure.next),
			})
		}
	}
}

func (in *inspection) judgeChange(ctx context.Context, change resolver.Change) judgement {
	in.describe(ctx, change)
	return in.checks.judge(in.group, change.Bundle)
}

// describe fetches a bundle's metadata. On a failure that stays unknown, which the judgement says.
func (in *inspection) describe(ctx context.Context, change resolver.Change) {
	if in.options.Describe {
		simulate.Describe(ctx, []simulate.Choice{{Catalog: upgrades.View(in.first.State.Catalogs, change.Catalog), Bundle: change.Bundle}})
	}
}

func (in *inspection) packageOf(s resolver.Subscription) *catalog.Package {
	return upgrades.Package(in.first.State.Catalogs, s)
}
