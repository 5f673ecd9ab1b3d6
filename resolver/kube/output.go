package kube

import (
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/output"
)

// ManagedLabel is set to "true" on the InstallPlans, Subscriptions and OperatorConditions made here.
const ManagedLabel = output.ManagedLabel

// Subscription conditions that OLM does not have. Each is True or absent.
const (
	// ConditionUpgradeHeld says that an operator stays where it is for a reason that is no failure.
	ConditionUpgradeHeld = output.ConditionUpgradeHeld
	// ConditionProvisional says that the verdict could change when a failed catalog returns.
	ConditionProvisional = output.ConditionProvisional
	// ConditionNamespaceProblem tells of a problem in the namespace that concerns no subscription.
	ConditionNamespaceProblem = output.ConditionNamespaceProblem
	// ConditionBlocked takes the place of ResolutionFailed where OLM writes the statuses.
	ConditionBlocked = output.ConditionBlocked
)

// ConditionUsable is a CatalogSource's condition where OLM writes the rest of its status.
const ConditionUsable = output.ConditionUsable

type (
	// Output is what a namespace should hold after a resolution. The caller owns it. Its fields are:
	//
	//   - Subscriptions, each with the status that it should have;
	//   - InstallPlans, one for each group of changes, and Withdrawn, the plans to delete;
	//   - Generated, the Subscriptions of dependencies to create once the plans exist, and
	//     Deferred, those whose plan is unapproved or has failed;
	//   - Abandoned, the generated Subscriptions to delete before resolving again;
	//   - OperatorConditions, to create if they are absent.
	Output = output.Output
	// OutputOptions hold what [Objects.Output] needs beside a resolution: the time Now, the
	// namespace's InstallPlans, and RelevantCatalogsOnly, which limits CatalogSourcesUnhealthy
	// to a subscription's own catalog and those that could change its verdict.
	OutputOptions = output.Options
)

// Output turns the result of a request, which came from [Objects.Request], into
// objects. Once they are written, it gives the same objects again, at any later time.
func (o *Objects) Output(request resolver.Request, result *resolver.Result, options OutputOptions) *Output {
	return output.Of(o.store(), request, result, options)
}

// Steps turns the result of a request into what OLM's catalog operator expects of a
// resolver: the contents of one InstallPlan, and the Subscriptions whose status it is to write.
// The objects must have the namespace's InstallPlans, read before its CSVs.
func (o *Objects) Steps(request resolver.Request, result *resolver.Result, now time.Time) ([]*v1alpha1.Step, []v1alpha1.BundleLookup, []*v1alpha1.Subscription) {
	return output.Steps(o.store(), request, result, now)
}

// CatalogSourceStatus returns a copy of a CatalogSource's status, with the
// connection state, reason and message that its spec and health call for.
func CatalogSourceStatus(current v1alpha1.CatalogSourceStatus, spec CatalogSpec, health cache.Health, now time.Time) v1alpha1.CatalogSourceStatus {
	return output.CatalogSourceStatus(current, spec, health, now)
}

// CatalogSourceConditions returns a CatalogSource's conditions, with the [ConditionUsable] that its
// spec, health and snapshot, which may be nil, call for. It is for a status that OLM keeps.
func CatalogSourceConditions(source *v1alpha1.CatalogSource, spec CatalogSpec, health cache.Health, snapshot *catalog.Snapshot, now time.Time) []metav1.Condition {
	return output.CatalogSourceConditions(source, spec, health, snapshot, now)
}
