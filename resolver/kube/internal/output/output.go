// Package output turns a result into the statuses, InstallPlans and other objects that a
// controller, or OLM itself, is to write.
package output

import (
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// ManagedLabel is set to "true" on the InstallPlans, Subscriptions and OperatorConditions made here.
const ManagedLabel = "bulkhead/managed"

// Options hold what [kube.Objects.Output] needs beside a resolution.
type Options struct {
	// Now is the time given to whatever changes.
	Now time.Time
	// InstallPlans are those that the namespace has. Any without ManagedLabel is
	// ignored, and of a status only the phase and message are read.
	InstallPlans []*v1alpha1.InstallPlan
	// RelevantCatalogsOnly limits CatalogSourcesUnhealthy to a subscription's own
	// catalog and those that could change its verdict. It does not affect catalogHealth.
	RelevantCatalogsOnly bool
}

// Output is what a namespace should hold after a resolution. The caller owns it.
type Output struct {
	// Subscriptions are those of [kube.Objects.Subscriptions], in the same order, each
	// with the status that it should have.
	Subscriptions []*v1alpha1.Subscription
	// InstallPlans has one plan for each of [resolver.Result.Groups]. One that
	// exists is as it was given, but gains its status if it has no phase. A group
	// has none if it would displace a plan only because the budget ran out.
	InstallPlans []*v1alpha1.InstallPlan
	// Withdrawn are existing plans to delete. They are no longer wanted, no user
	// has approved them, and they have neither begun nor ended.
	Withdrawn []*v1alpha1.InstallPlan
	// Generated are the Subscriptions for new dependencies, each also a step of its
	// plan. Create them once all of InstallPlans are among Options.InstallPlans.
	// They are Automatic, so one whose plan is unapproved or has failed is Deferred instead.
	Generated, Deferred []*v1alpha1.Subscription
	// Abandoned are generated Subscriptions to delete: they have installed nothing,
	// and their plan is withdrawn or gone. If there are any, delete them and resolve
	// again before writing anything else, since they bear on all of the above.
	Abandoned []*v1alpha1.Subscription
	// OperatorConditions has one for each CSV that is not a copy, by name. They
	// are to be created if absent; an existing one belongs to its operator.
	OperatorConditions []*operatorsv2.OperatorCondition
}

// Of turns the result of a request, which came from [kube.Objects.Request], into
// objects. Once they are written, it gives the same objects again, at any later time.
func Of(o *store.Store, request resolver.Request, result *resolver.Result, options Options) *Output {
	r := newReport(o, request, result, options)
	var out Output
	subscriptions := store.ByName(r.ns.Subscriptions)
	plans := r.newPlanner(subscriptions)
	for _, group := range result.Groups() {
		plan := plans.assign(group)
		if plan == nil {
			continue
		}
		out.InstallPlans = append(out.InstallPlans, plan)
		for _, change := range group {
			switch {
			case change.NewSubscription == "":
			case plan.Spec.Approved && !ended(plan):
				out.Generated = append(out.Generated, generatedSubscription(plan, change))
			default:
				out.Deferred = append(out.Deferred, generatedSubscription(plan, change))
			}
		}
	}
	for _, plan := range plans.existing {
		if plans.withdraws(plan) {
			out.Withdrawn = append(out.Withdrawn, plan.DeepCopy())
		}
	}
	catalogs := assessCatalogs(request.Catalogs)
	for _, s := range subscriptions {
		s = s.DeepCopy()
		s.TypeMeta = typeOf(v1alpha1.SubscriptionKind)
		if verdict, ok := result.Verdict(s.Name); ok {
			if verdict.Installed == nil && plans.abandoned(s) {
				out.Abandoned = append(out.Abandoned, s.DeepCopy())
			}
			r.updateStatus(s, verdict, plans, catalogs)
		}
		out.Subscriptions = append(out.Subscriptions, s)
	}
	for _, csv := range store.ByName(r.ns.CSVs) {
		condition := &operatorsv2.OperatorCondition{
			TypeMeta:   metav1.TypeMeta{APIVersion: operatorsv2.GroupVersion.String(), Kind: store.OperatorConditionKind},
			ObjectMeta: r.managed(csv.Name),
		}
		addOwner(condition, v1alpha1.ClusterServiceVersionKind, csv)
		out.OperatorConditions = append(out.OperatorConditions, condition)
	}
	return &out
}

// report is one call of Of or Steps.
type report struct {
	objects *store.Store
	ns      *store.Namespace
	request resolver.Request
	result  *resolver.Result
	options Options
	now     metav1.Time
	// problems has the result's by the subscription that they concern, and under "" the rest.
	problems map[string][]resolver.Problem
}

func newReport(o *store.Store, request resolver.Request, result *resolver.Result, options Options) *report {
	return &report{
		objects: o, ns: o.In(request.Namespace), request: request, result: result, options: options,
		now: timestamp(options.Now), problems: problemsBySubscription(request, result),
	}
}

func (r *report) hasCSV(name string) bool { return r.ns.CSVs[name].Object != nil }

func (r *report) managed(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.request.Namespace, Name: name, Labels: map[string]string{ManagedLabel: "true"}}
}

func typeOf(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: kind}
}

// addOwner skips an owner that never was in a cluster: a reference needs a UID.
func addOwner(object metav1.Object, kind string, owner metav1.Object) {
	if owner.GetUID() != "" {
		reference := metav1.OwnerReference{APIVersion: typeOf(kind).APIVersion, Kind: kind, Name: owner.GetName(), UID: owner.GetUID()}
		object.SetOwnerReferences(append(object.GetOwnerReferences(), reference))
	}
}

// timestamp drops the precision that an API server would.
func timestamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
