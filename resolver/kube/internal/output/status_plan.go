package output

import (
	"cmp"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

const reasonSeriesExhausted = "InstallPlansIneffective"

func seriesExhausted(csv, lastPlan string) string {
	return fmt.Sprintf("%d InstallPlans in a row are Complete, yet %s is not installed, so no more are made; check what applies them or deletes it, then delete %s to try again",
		longestSeries, csv, lastPlan)
}

// setPlan sets all that a status says of plans, once its progress is set. Plan is nil
// if the subscription does not move. Awaited says that it was waiting for a plan before.
func (p *planner) setPlan(status *v1alpha1.SubscriptionStatus, plan *v1alpha1.InstallPlan, awaited bool) {
	status.RemoveConditions(v1alpha1.SubscriptionInstallPlanMissing)
	switch {
	case plan != nil:
		p.follow(status, plan)
	case p.awaitsPlan(status):
		// Its plan stands through an outage.
	default:
		status.RemoveConditions(v1alpha1.SubscriptionInstallPlanPending, v1alpha1.SubscriptionInstallPlanFailed)
		clearUnpacking(status)
		if p.refersInVain(status, awaited) {
			status.InstallPlanRef, status.Install = nil, nil
		}
	}
}

// refersInVain reports whether a status names a plan that will never be applied: one
// that is withdrawn, or one that OLM left unfinished. A plan that was applied is history.
func (p *planner) refersInVain(status *v1alpha1.SubscriptionStatus, awaited bool) bool {
	if status.InstallPlanRef == nil {
		return true
	}
	if own := p.named[status.InstallPlanRef.Name]; own != nil {
		return p.withdraws(own)
	}
	return awaited
}

// follow points a status at a plan, in each of the ways that OLM's clients read.
func (p *planner) follow(status *v1alpha1.SubscriptionStatus, plan *v1alpha1.InstallPlan) {
	if status.Install == nil || status.Install.Name != plan.Name {
		clearUnpacking(status)
	}
	status.InstallPlanRef = reference(v1alpha1.InstallPlanKind, plan.Namespace, plan.Name)
	status.InstallPlanRef.UID = plan.UID
	status.Install, status.InstallPlanGeneration = v1alpha1.NewInstallPlanReference(status.InstallPlanRef), plan.Spec.Generation

	var pending, failed, message string
	switch plan.Status.Phase {
	case v1alpha1.InstallPlanPhaseFailed:
		failed, message = v1alpha1.InstallPlanFailed, cmp.Or(plan.Status.Message, "InstallPlan "+plan.Name+" has failed; delete it to try again")
	case v1alpha1.InstallPlanPhaseComplete:
		failed, message = reasonSeriesExhausted, seriesExhausted(status.CurrentCSV, plan.Name)
	default:
		pending = string(plan.Status.Phase)
	}
	if failed != "" {
		status.State = v1alpha1.SubscriptionStateFailed
	}
	p.setAlert(status, v1alpha1.SubscriptionInstallPlanPending, pending, "")
	p.setAlert(status, v1alpha1.SubscriptionInstallPlanFailed, failed, message)
}

// clearUnpacking removes what OLM, or an applier, said of an earlier plan's images.
func clearUnpacking(status *v1alpha1.SubscriptionStatus) {
	status.RemoveConditions(v1alpha1.SubscriptionBundleUnpacking, v1alpha1.SubscriptionBundleUnpackFailed)
}
