package cluster

import (
	"slices"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"
)

// approvalGuard keeps OLM from approving a plan that should be Manual. OLM decides that
// from Subscriptions that it listed before it asked for steps, so it misses one that is newer.
// It asks about a namespace once at a time, so it has listed whatever an earlier call saw.
type approvalGuard struct {
	mu     sync.Mutex
	manual map[string]specVersion // by namespace: a Manual subscription that an earlier call saw
}

type specVersion struct {
	uid        types.UID
	generation int64
}

// allowsPlan reports whether OLM knows of a Manual subscription among these, if there is one.
// If not, it will at its next call.
func (g *approvalGuard) allowsPlan(namespace string, subscriptions []*v1alpha1.Subscription) bool {
	i := slices.IndexFunc(subscriptions, func(s *v1alpha1.Subscription) bool {
		return s.Spec != nil && s.Spec.InstallPlanApproval == v1alpha1.ApprovalManual
	})
	g.mu.Lock()
	defer g.mu.Unlock()
	if i < 0 {
		delete(g.manual, namespace)
		return true
	}
	earlier, present := g.manual[namespace], specVersion{subscriptions[i].UID, subscriptions[i].Generation}
	g.manual[namespace] = present
	return earlier == present
}
