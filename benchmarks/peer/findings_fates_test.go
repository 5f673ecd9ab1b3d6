package peer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/resolver/finding"
)

// fate is what became of a subscription: success, or the code for how it failed.
type fate string

const succeeded fate = ""

// observation is the cluster at one time. It is read with none of bulkhead's code.
type observation struct {
	subscriptions v1alpha1.SubscriptionList
	csvs          v1alpha1.ClusterServiceVersionList
	groups        operatorsv1.OperatorGroupList
	plans         v1alpha1.InstallPlanList
}

func (c *olmCluster) observe(t *testing.T) *observation {
	t.Helper()
	c.runDeployments(t)
	var o observation
	if err := errors.Join(c.List(t.Context(), &o.subscriptions), c.List(t.Context(), &o.csvs), c.List(t.Context(), &o.groups), c.List(t.Context(), &o.plans)); err != nil {
		t.Fatal(err)
	}
	o.csvs.Items = slices.DeleteFunc(o.csvs.Items, func(csv v1alpha1.ClusterServiceVersion) bool { return csv.IsCopied() })
	return &o
}

// runDeployments stands in for the controllers and the kubelet: it reports each Deployment as available.
func (c *olmCluster) runDeployments(t *testing.T, options ...client.ListOption) {
	t.Helper()
	var all appsv1.DeploymentList
	if err := c.List(t.Context(), &all, options...); err != nil {
		t.Fatal(err)
	}
	for _, d := range all.Items {
		if d.Status.ObservedGeneration == d.Generation {
			continue
		}
		d.Status = appsv1.DeploymentStatus{
			ObservedGeneration: d.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1,
			Conditions: []appsv1.DeploymentCondition{{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue}},
		}
		if err := c.Status().Update(t.Context(), &d); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			t.Fatal(err)
		}
	}
}

// unsettled names something that OLM is still working on.
func (o *observation) unsettled() error {
	for _, s := range o.subscriptions.Items {
		if s.Status.InstalledCSV == "" || s.Status.State != v1alpha1.SubscriptionStateAtLatest {
			return fmt.Errorf("subscription %s is %q", s.Name, s.Status.State)
		}
	}
	for _, group := range o.groups.Items {
		if len(group.Status.Namespaces)+len(group.Status.Conditions) == 0 {
			return fmt.Errorf("the OperatorGroup in %s has no status", group.Namespace)
		}
	}
	for _, csv := range o.csvs.Items {
		// A CSV that has a successor is left in whatever phase that found it.
		replaced := slices.ContainsFunc(o.csvs.Items, func(other v1alpha1.ClusterServiceVersion) bool { return other.Spec.Replaces == csv.Name })
		if phase := csv.Status.Phase; !replaced && phase != v1alpha1.CSVPhaseSucceeded && csv.Status.Reason != v1alpha1.CSVReasonUnsupportedOperatorGroup {
			return fmt.Errorf("CSV %s is %q (%s)", csv.Name, phase, csv.Status.Reason)
		}
	}
	return nil
}

func (o *observation) fateOf(c *forecastCase) fate {
	i := slices.IndexFunc(o.subscriptions.Items, func(s v1alpha1.Subscription) bool { return s.Namespace == c.name && s.Name == c.name })
	status := o.subscriptions.Items[i].Status
	if failed := status.GetCondition(v1alpha1.SubscriptionInstallPlanFailed); strings.Contains(failed.Message, "risk of data loss") {
		return fate(finding.StoredVersionDropped)
	}
	// A group whose account has never existed gets no targets, so the plan says only that it has no group.
	if slices.ContainsFunc(o.plans.Items, func(plan v1alpha1.InstallPlan) bool {
		return plan.Namespace == c.name && plan.Status.GetCondition(v1alpha1.InstallPlanInstalled).Reason == v1alpha1.InstallPlanReasonInstallCheckFailed
	}) && slices.ContainsFunc(o.groups.Items, func(g operatorsv1.OperatorGroup) bool {
		return g.Namespace == c.name && meta.IsStatusConditionTrue(g.Status.Conditions, operatorsv1.OperatorGroupServiceAccountCondition)
	}) {
		return fate(finding.ServiceAccountMissing)
	}
	if status.CurrentCSV == c.target {
		return o.fateOfCSVs(c)
	}
	groups := slices.DeleteFunc(slices.Clone(o.groups.Items), func(g operatorsv1.OperatorGroup) bool { return g.Namespace != c.name })
	switch {
	case len(status.CatalogHealth) == 0:
		return "not seen by OLM"
	case len(groups) == 0:
		return fate(finding.NoOperatorGroup)
	case len(groups) > 1:
		return fate(finding.TooManyOperatorGroups)
	case status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Status == corev1.ConditionTrue:
		return fate(finding.RefusedByOLM)
	}
	return "not resolved"
}

// fateOfCSVs judges the subscription's CSV and its dependency's.
func (o *observation) fateOfCSVs(c *forecastCase) fate {
	outcome := fate("no CSV")
	var unfinished fate
	for _, csv := range o.csvs.Items {
		if csv.Namespace != c.name || csv.Name != c.target && !strings.HasPrefix(csv.Name, c.name+"-db.") {
			continue
		}
		tooOld := slices.ContainsFunc(csv.Status.RequirementStatus, func(r v1alpha1.RequirementStatus) bool {
			return r.Kind == v1alpha1.ClusterServiceVersionKind && r.Status != v1alpha1.RequirementStatusReasonPresent
		})
		switch {
		case csv.Status.Reason == v1alpha1.CSVReasonUnsupportedOperatorGroup:
			return fate(finding.UnsupportedInstallMode)
		case csv.Status.Reason == v1alpha1.CSVReasonInterOperatorGroupOwnerConflict, csv.Status.Reason == v1alpha1.CSVReasonCannotModifyStaticOperatorGroupProvidedAPIs:
			return fate(finding.APIOwnedElsewhere)
		case slices.ContainsFunc(csv.Status.Conditions, func(c v1alpha1.ClusterServiceVersionCondition) bool {
			return strings.Contains(c.Message, "field is immutable")
		}) &&
			csv.Status.Phase != v1alpha1.CSVPhaseSucceeded:
			return fate(finding.SelectorChanged)
		case tooOld:
			return fate(finding.KubeVersion)
		case csv.Status.Phase != v1alpha1.CSVPhaseSucceeded:
			unfinished = fate(fmt.Sprintf("%s is %s (%s)", csv.Name, csv.Status.Phase, csv.Status.Reason))
		case csv.Name == c.target:
			outcome = succeeded
		}
	}
	return cmp.Or(unfinished, outcome)
}
