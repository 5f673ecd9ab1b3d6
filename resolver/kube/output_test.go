package kube_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// site is the namespace "shop", to which each output is written back.
type site struct {
	*testing.T
	subscriptions []*v1alpha1.Subscription
	csvs          []*v1alpha1.ClusterServiceVersion
	others        []runtime.Object
	views         []catalog.View
	policy        resolver.OutagePolicy
	options       kube.OutputOptions
	// undecided names a subscription, with nothing installed, for which the budget is to run out.
	undecided string
}

var (
	errRefused      = errors.New("connection refused")
	errStillLoading = &catalog.Error{Reason: catalog.ReasonLoading}
)

// newSite has the catalog olm/main.
func newSite(t *testing.T, content ...func(*catalog.Builder)) *site {
	s := &site{T: t, options: kube.OutputOptions{Now: time.Date(2026, 1, 1, 0, 0, 0, 5, time.UTC)}}
	s.offer("main", content...)
	return s
}

// releases declares a package whose one channel runs from name.v1 to name.v<head>.
func releases(name string, head int, requires ...string) func(*catalog.Builder) {
	return func(b *catalog.Builder) {
		channel := catalog.ChannelSpec{Package: name, Name: "stable"}
		for v := 1; v <= head; v++ {
			bundle := catalog.BundleSpec{Package: name, Name: fmt.Sprint(name, ".v", v), Version: fmt.Sprint(v, ".0.0"), Image: fmt.Sprint("example.com/", name, ":v", v)}
			for _, dependency := range requires {
				bundle.Properties = append(bundle.Properties, catalog.RequiresPackage(dependency, ">=1.0.0"))
			}
			b.AddBundle(bundle)
			channel.Entries = append(channel.Entries, catalog.EntrySpec{Name: bundle.Name, Replaces: fmt.Sprint(name, ".v", v-1)})
		}
		b.AddPackage(catalog.PackageSpec{Name: name, DefaultChannel: "stable"})
		b.AddChannel(channel)
	}
}

func (s *site) offer(name string, content ...func(*catalog.Builder)) {
	var b catalog.Builder
	for _, add := range content {
		add(&b)
	}
	s.setView(name, catalog.View{Snapshot: b.Build()})
}

func (s *site) setView(name string, view catalog.View) {
	view.ID = catalog.ID{Namespace: "olm", Name: name}
	s.views = append(slices.DeleteFunc(s.views, func(v catalog.View) bool { return v.ID == view.ID }), view)
}

// subscribe names the subscription after its package.
func (s *site) subscribe(name string) *v1alpha1.Subscription {
	subscription := &v1alpha1.Subscription{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID("uid-" + name)},
		Spec:       &v1alpha1.SubscriptionSpec{Package: name, CatalogSourceNamespace: "olm", CatalogSource: "main"},
	}
	s.subscriptions = append(s.subscriptions, subscription)
	return subscription
}

func (s *site) install(name, replaces string) *v1alpha1.ClusterServiceVersion {
	pkg, major, _ := strings.Cut(name, ".v")
	csv := &v1alpha1.ClusterServiceVersion{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, Annotations: map[string]string{
		"operatorframework.io/properties": fmt.Sprintf(`{"properties": [{"type": "olm.package", "value": {"packageName": %q, "version": "%s.0.0"}}]}`, pkg, major),
	}}}
	csv.Spec.Replaces = replaces
	s.csvs = append(s.csvs, csv)
	return csv
}

func (s *site) output() *kube.Output {
	s.Helper()
	var objects kube.Objects
	objects.Add(s.others...)
	for _, subscription := range s.subscriptions {
		objects.Add(subscription)
	}
	for _, csv := range s.csvs {
		objects.Add(csv)
	}
	request := objects.Request("shop", s.views, "olm")
	request.OnOutage = s.policy
	decided := request
	decided.Subscriptions = slices.DeleteFunc(slices.Clone(request.Subscriptions), func(sub resolver.Subscription) bool { return sub.Name == s.undecided })
	result, err := resolver.Resolve(s.Context(), decided)
	if err != nil {
		s.Fatal(err)
	}
	if s.undecided != "" {
		result.Subscriptions = append(result.Subscriptions, resolver.Verdict{Subscription: s.undecided, Outcome: resolver.OutcomeBlocked, Reason: resolver.ReasonUndecided})
		slices.SortFunc(result.Subscriptions, func(a, b resolver.Verdict) int { return strings.Compare(a.Subscription, b.Subscription) })
	}
	s.options.Now = s.options.Now.Add(time.Hour)
	inputs := []any{s.subscriptions, s.csvs, s.options.InstallPlans}
	before := s.encode(inputs)
	out := objects.Output(request, result, s.options)
	if s.encode(inputs) != before {
		s.Error("Output modified its input")
	}
	return out
}

func (s *site) encode(value any) string {
	encoded, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		s.Fatal(err)
	}
	return string(encoded)
}

// reconcile writes the output, and checks that there is then nothing more to write.
func (s *site) reconcile() *kube.Output {
	s.Helper()
	out := s.output()
	for _, subscription := range s.subscriptions {
		i := slices.IndexFunc(out.Subscriptions, func(updated *v1alpha1.Subscription) bool { return updated.Name == subscription.Name })
		subscription.Status = out.Subscriptions[i].Status
	}
	written := slices.Concat(out.Withdrawn, out.InstallPlans)
	s.options.InstallPlans = append(slices.DeleteFunc(s.options.InstallPlans, func(old *v1alpha1.InstallPlan) bool {
		return slices.ContainsFunc(written, func(p *v1alpha1.InstallPlan) bool { return p.Name == old.Name })
	}), out.InstallPlans...)
	want := *out
	want.Withdrawn = nil
	if diff := cmp.Diff(s.encode(want), s.encode(s.output())); diff != "" {
		s.Errorf("the second output differs (-first +second):\n%s", diff)
	}
	return out
}

// expect reconciles, and compares a subscription's state, current and installed CSVs, and true
// conditions. Of these, InstallPlanPending must be true just while a plan has yet to create its CSV.
func (s *site) expect(subscription *v1alpha1.Subscription, want string) *kube.Output {
	s.Helper()
	out, status := s.reconcile(), &subscription.Status
	var conditions []string
	for _, c := range status.Conditions {
		if c.Status == "True" && c.Type != v1alpha1.SubscriptionInstallPlanPending {
			conditions = append(conditions, fmt.Sprint(c.Type, ":", c.Reason))
		}
	}
	arrived := slices.ContainsFunc(s.csvs, func(csv *v1alpha1.ClusterServiceVersion) bool { return csv.Name == status.CurrentCSV })
	pending := status.GetCondition(v1alpha1.SubscriptionInstallPlanPending).Status == "True"
	if pending != (status.State == v1alpha1.SubscriptionStateUpgradePending && !arrived) {
		s.Errorf("%s: InstallPlanPending is %v in %s", subscription.Name, pending, s.encode(status))
	}
	slices.Sort(conditions)
	if got := fmt.Sprintf("%s %s/%s %v", status.State, status.CurrentCSV, status.InstalledCSV, conditions); got != want {
		s.Errorf("%s:\n got %s\nwant %s", subscription.Name, got, want)
	}
	return out
}

func TestOutputHasAnOperatorConditionForEachRealCSV(t *testing.T) {
	s := newSite(t)
	s.install("cart.v1", "").UID = "uid"
	s.install("cart.v2", "cart.v1")
	s.install("gauge.v1", "").Status.Reason = v1alpha1.CSVReasonCopied
	var got []string
	for _, c := range s.reconcile().OperatorConditions {
		got = append(got, fmt.Sprint(c.APIVersion, " ", c.Namespace, "/", c.Name, " owners=", len(c.OwnerReferences)))
	}
	if want := []string{"operators.coreos.com/v2 shop/cart.v1 owners=1", "operators.coreos.com/v2 shop/cart.v2 owners=0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
