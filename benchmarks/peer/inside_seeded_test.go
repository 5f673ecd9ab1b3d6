package peer

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

var (
	eventSeed   = flag.Uint64("event-seed", 1, "the seed of the series of events")
	eventSeries = flag.Int("event-series", 6, "how many series to put to stock OLM and the fork")
	eventCount  = flag.Int("events", 16, "the length of each series")
)

// The catalog main has x and y, which need d, and z, whose last release fails. The catalog other has w.
var homes = map[string]string{"d": "main", "x": "main", "y": "main", "z": "main", "w": "other"}

const lastRelease = 3

func releasesOf(t *testing.T, catalog string, last int) fs.FS {
	t.Helper()
	var bundles []*runnable
	for pkg, home := range homes {
		for i, b := range versions(pkg, last) {
			switch {
			case home != catalog:
				continue
			case pkg == "x" || pkg == "y":
				b.needingD()
			case pkg == "z" && i+1 == lastRelease:
				b.doomed()
			}
			bundles = append(bundles, b)
		}
	}
	return catalogOf(t, bundles...)
}

// side is a namespace that undergoes a series of events, under stock OLM or the fork.
type side struct {
	tenant
	forked, manual bool
	sources        map[string]*v1alpha1.CatalogSource
	endpoints      map[string]*endpoint
	releases       map[string]int  // the last of each catalog
	approved       map[string]bool // CSVs, since they were last deleted
}

func newSide(t *testing.T, shared *sharedCluster, name string, manual bool) *side {
	t.Helper()
	s := &side{
		tenant: newTenant(t, shared, name), forked: shared == forkedOLM, manual: manual, approved: map[string]bool{},
		sources: map[string]*v1alpha1.CatalogSource{}, endpoints: map[string]*endpoint{}, releases: map[string]int{"main": 1, "other": 1},
	}
	for catalog := range s.releases {
		s.sources[catalog], s.endpoints[catalog] = s.catalog(catalog, releasesOf(t, catalog, 1))
	}
	return s
}

// event is something that a user or a publisher does. It does nothing where its object is missing.
type event struct {
	name string
	do   func(*side)
}

func randomEvent(r *rand.Rand, step int) event {
	pkg, pick := []string{"x", "y", "z", "w"}[r.IntN(4)], r.IntN(60)
	kind := r.IntN(14)
	switch {
	case kind < 4 || step < 2:
		return event{"subscribe to " + pkg, func(s *side) { s.subscribeOnce(pkg) }}
	case kind < 8:
		return event{fmt.Sprint("approve plan ", pick), func(s *side) { s.withWaitingPlan(pick, s.approveOwn) }}
	case kind == 8:
		return event{fmt.Sprint("delete plan ", pick), func(s *side) { s.withWaitingPlan(pick, func(p *v1alpha1.InstallPlan) { s.remove(p, p.Name) }) }}
	case kind == 9:
		pkg = []string{pkg, pkg, "d"}[pick%3]
		return event{"delete the CSVs of " + pkg, func(s *side) { s.deleteCSVs(pkg) }}
	case kind == 10:
		return event{"unsubscribe from " + pkg, func(s *side) { s.remove(new(v1alpha1.Subscription), pkg) }}
	case kind == 11:
		return event{"kill " + homes[pkg], func(s *side) { s.killCatalog(homes[pkg]) }}
	}
	return event{"publish " + homes[pkg], func(s *side) { s.publish(homes[pkg], min(s.releases[homes[pkg]]+1, lastRelease)) }}
}

func (s *side) subscribeOnce(pkg string) {
	if slices.ContainsFunc(s.subscriptions(), func(sub v1alpha1.Subscription) bool { return sub.Name == pkg }) {
		return
	}
	if s.manual {
		s.subscribe(pkg, s.sources[homes[pkg]], manually)
	} else {
		s.subscribe(pkg, s.sources[homes[pkg]])
	}
}

func (s *side) withWaitingPlan(pick int, do func(*v1alpha1.InstallPlan)) {
	waiting := slices.DeleteFunc(s.plans(), func(p v1alpha1.InstallPlan) bool { return p.Status.Phase != v1alpha1.InstallPlanPhaseRequiresApproval })
	slices.SortFunc(waiting, func(a, b v1alpha1.InstallPlan) int { return cmp.Compare(a.Spec.Generation, b.Spec.Generation) })
	if len(waiting) > 0 {
		do(&waiting[pick%len(waiting)])
	}
}

// approveOwn holds the fork to this: a plan is for one operator and its dependency.
func (s *side) approveOwn(plan *v1alpha1.InstallPlan) {
	names := plan.Spec.ClusterServiceVersionNames
	if own := slices.DeleteFunc(slices.Clone(names), func(csv string) bool { return packageOfCSV(csv) == "d" }); s.forked && len(own) > 1 {
		s.t.Errorf("%s: one approval installs %v", s.name, own)
	}
	for _, csv := range names {
		s.approved[csv] = true
	}
	s.approvePlan(plan)
}

func packageOfCSV(name string) string {
	pkg, _, _ := strings.Cut(name, ".")
	return pkg
}

func (s *side) csvsOf(pkg string) []v1alpha1.ClusterServiceVersion {
	var list v1alpha1.ClusterServiceVersionList
	s.list(&list)
	return slices.DeleteFunc(list.Items, func(csv v1alpha1.ClusterServiceVersion) bool { return packageOfCSV(csv.Name) != pkg })
}

func (s *side) deleteCSVs(pkg string) {
	for _, csv := range s.csvsOf(pkg) {
		delete(s.approved, csv.Name)
		s.remove(&csv, csv.Name)
	}
}

func (s *side) killCatalog(catalog string) {
	if s.endpoints[catalog].kill(); s.forked {
		s.awaitUsable(s.sources[catalog], metav1.ConditionFalse, "Unreachable", "")
	}
}

func (s *side) publish(catalog string, last int) {
	s.releases[catalog], s.endpoints[catalog] = last, s.replace(s.sources[catalog], releasesOf(s.t, catalog, last))
	s.awaitCatalog(s.sources[catalog], s.endpoints[catalog], s.forked)
}

// newest returns the major version of a package's latest CSV, or 0.
func (s *side) newest(pkg string) (major int) {
	for _, csv := range s.csvsOf(pkg) {
		major = max(major, int(csv.Spec.Version.Major))
	}
	return major
}

func (s *side) expectOnlyApproved() {
	for pkg := range homes {
		for _, csv := range s.csvsOf(pkg) {
			if s.manual && pkg != "d" && !s.approved[csv.Name] { // the subscription of d is OLM's own, and Automatic
				s.t.Errorf("%s: %s was installed without approval", s.name, csv.Name)
			}
		}
	}
}

// behind names a subscribed package with which stock OLM has got further.
func (s *side) behind(stock *side) error {
	for _, sub := range s.subscriptions() {
		if pkg := sub.Spec.Package; s.newest(pkg) < stock.newest(pkg) {
			return fmt.Errorf("%s: stock OLM has %s, and the fork only %s", s.name, stock.csvs(), s.csvs())
		}
	}
	return nil
}

func (s *side) reports(sub v1alpha1.Subscription, kinds ...v1alpha1.SubscriptionConditionType) bool {
	return slices.ContainsFunc(kinds, func(kind v1alpha1.SubscriptionConditionType) bool {
		return sub.Status.GetCondition(kind).Status == corev1.ConditionTrue
	})
}

// silent names a subscription that is not well, and has neither a waiting plan nor a condition that says so.
func (s *side) silent() error {
	for _, sub := range s.subscriptions() {
		pkg := sub.Spec.Package
		csvs := s.csvsOf(pkg)
		well := len(csvs) == 1 && csvs[0].Status.Phase == v1alpha1.CSVPhaseSucceeded && s.newest(pkg) == s.releases[homes[pkg]] &&
			(pkg != "x" && pkg != "y" || s.newest("d") > 0)
		// Stock OLM too leaves a first install's failure to the CSV's own status.
		failed := len(csvs) == 1 && csvs[0].Status.Phase == v1alpha1.CSVPhaseFailed
		if !well && !failed && !s.reports(sub, kube.ConditionBlocked, kube.ConditionNamespaceProblem, v1alpha1.SubscriptionInstallPlanPending) {
			return fmt.Errorf("%s: %s is silent in\n%s", s.name, sub.Name, s.describe(s.t.Context()))
		}
	}
	return nil
}

func restart(t *testing.T, c *olmCluster) {
	t.Helper()
	c.planner.stop()
	if err := c.startPlanner(c.alterations...); err != nil {
		t.Fatal(err)
	}
}

// It is not parallel, since it restarts the operators that all tests share.
func TestInsideOLMUnderRandomEvents(t *testing.T) {
	r := rand.New(rand.NewPCG(*eventSeed, 0))
	var stocks, forks []*side
	var tenants []tenant
	for i := range *eventSeries {
		name, manual := unusedName(), i%2 == 0
		stocks, forks = append(stocks, newSide(t, stockOLM, name, manual)), append(forks, newSide(t, forkedOLM, name, manual))
		tenants = append(tenants, stocks[i].tenant, forks[i].tenant)
	}
	refusals := 0
	expectLaws := func(unaided bool) {
		awaitSettled(tenants...)
		for i, fork := range forks {
			fork.expectOnlyApproved()
			eventually(t, fork.silent)
			if unaided || !fork.manual {
				eventually(t, func() error { return fork.behind(stocks[i]) })
			}
			if strings.Contains(stocks[i].describe(t.Context()), string(v1alpha1.SubscriptionResolutionFailed)) {
				refusals++
			}
		}
	}
	for step := range *eventCount {
		for i := range forks {
			e := randomEvent(r, step)
			t.Logf("%s, step %d: %s", forks[i].name, step, e.name)
			e.do(stocks[i])
			e.do(forks[i])
		}
		if r.IntN(6) == 0 { // before they have settled
			t.Log("restart")
			restart(t, stocks[0].olmCluster)
			restart(t, forks[0].olmCluster)
		}
		expectLaws(false)
	}

	// With every catalog back and every plan approved, nothing is left for which the fork could wait.
	all := slices.Concat(stocks, forks)
	for _, s := range all {
		for catalog, last := range s.releases {
			s.publish(catalog, last)
		}
	}
	for waiting := true; waiting; {
		waiting = false
		awaitSettled(tenants...)
		for _, s := range all {
			for _, sub := range s.subscriptions() {
				plans := s.plans()
				if i := slices.IndexFunc(plans, func(p v1alpha1.InstallPlan) bool { return awaits(sub, p) }); i >= 0 {
					s.approveOwn(&plans[i])
					waiting = true
					break
				}
			}
		}
	}
	expectLaws(true)
	for _, fork := range forks {
		fork.expectNoWrites()
	}
	if refusals == 0 {
		t.Error("stock OLM never failed, so the series show nothing of failures")
	}
}

func awaits(sub v1alpha1.Subscription, plan v1alpha1.InstallPlan) bool {
	return sub.Status.InstallPlanRef != nil && sub.Status.InstallPlanRef.Name == plan.Name && plan.Status.Phase == v1alpha1.InstallPlanPhaseRequiresApproval
}
