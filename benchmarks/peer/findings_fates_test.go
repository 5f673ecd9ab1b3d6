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
	corev1 "k8s.io/api/core/v1"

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
}

func (c *olmCluster) observe(t *testing.T) *observation {
	t.Helper()
	var o observation
	if err := errors.Join(c.List(t.Context(), &o.subscriptions), c.List(t.Context(), &o.csvs), c.List(t.Context(), &o.groups)); err != nil {
		t.Fatal(err)
	}
	o.csvs.Items = slices.DeleteFunc(o.csvs.Items, func(csv v1alpha1.ClusterServiceVersion) bool { return csv.IsCopied() })
	return &o
}

// unsettled names something that OLM is still working on.
func (o *observation) unsettled() error {
	for _, s := range o.subscriptions.Items {
		if s.Status.InstalledCSV == "" || s.Status.State != v1alpha1.SubscriptionStateAtLatest {
			return fmt.Errorf("subscription %s is %q", s.Name, s.Status.State)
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
		case csv.Status.Reason == v1alpha1.CSVReasonInterOperatorGroupOwnerConflict:
			return fate(finding.APIOwnedElsewhere)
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
