package cluster

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/util/flowcontrol"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// answering returns a resolveFunc whose one verdict has the reason.
func answering(reason resolver.Reason) resolveFunc {
	return func(_ context.Context, request resolver.Request) (kube.Resolution, error) {
		return kube.Resolution{Request: request, Result: &resolver.Result{Subscriptions: []resolver.Verdict{{Reason: reason}}}}, nil
	}
}

func TestUndecidedNamespaceBacksOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &reconciler{pacer: &pacer{pauses: flowcontrol.NewBackOff(time.Minute, 3*time.Minute)}}
		attempt := func(namespace string, reason resolver.Reason, wantBudget time.Duration) kube.Resolution {
			t.Helper()
			resolution, _ := r.pacer.resolve(t.Context(), resolver.Request{Namespace: namespace, Budget: DefaultBudget}, answering(reason))
			if resolution.Request.Budget != wantBudget {
				t.Errorf("%s was given %v, want %v", namespace, resolution.Request.Budget, wantBudget)
			}
			return resolution
		}
		for _, want := range []time.Duration{time.Minute, 2 * time.Minute, 3 * time.Minute, 3 * time.Minute} {
			attempt("shop", resolver.ReasonUndecided, DefaultBudget)
			attempt("other", "", DefaultBudget)
			next := r.revisit(attempt("shop", resolver.ReasonUndecided, DefaultBudget/20))
			if next.RequeueAfter != want+time.Second || *next.Priority >= 0 {
				t.Errorf("the next attempt is in %v at priority %d, want a low one after %v", next.RequeueAfter, *next.Priority, want)
			}
			time.Sleep(next.RequeueAfter)
		}
		attempt("shop", "", DefaultBudget)
		if got := r.pacer.retryAfter(attempt("shop", resolver.ReasonUndecided, DefaultBudget)); got != time.Minute+time.Second {
			t.Errorf("after an answer, the first pause is %v", got)
		}
	})
}

func TestBudgetDuringAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for budget, want := range map[time.Duration]time.Duration{
			0: DefaultBudget / 20, time.Second: time.Second / 20, 1: 1, resolver.NoLimit: resolver.NoLimit,
		} {
			p := newPacer()
			first, _ := p.resolve(t.Context(), resolver.Request{Budget: budget}, answering(resolver.ReasonUndecided))
			paused, _ := p.resolve(t.Context(), resolver.Request{Budget: budget}, answering(resolver.ReasonUndecided))
			if first.Request.Budget != budget || paused.Request.Budget != want {
				t.Errorf("a budget of %v became %v and then %v, want %v during the pause", budget, first.Request.Budget, paused.Request.Budget, want)
			}
		}
	})
}
