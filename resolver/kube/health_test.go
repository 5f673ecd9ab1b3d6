package kube_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func TestCatalogSourceStatus(t *testing.T) {
	warned := kube.CatalogSpec{Warning: &catalog.Error{Reason: catalog.ReasonInvalidIntervalError, Err: errors.New("bad interval")}}
	invalid := kube.CatalogSpec{Err: &catalog.Error{Reason: catalog.ReasonSpecInvalidError, Err: errors.New("no address")}}
	ready := cache.Health{State: cache.StateReady}
	degraded := cache.Health{State: cache.StateDegraded, Reason: catalog.ReasonInvalidContent, Message: "no head"}
	loading := cache.Health{State: cache.StateFailed, Reason: catalog.ReasonLoading, Message: "wait"}
	status := v1alpha1.CatalogSourceStatus{RegistryServiceStatus: &v1alpha1.RegistryServiceStatus{ServiceName: "kept"}}
	for hour, step := range []struct {
		spec   kube.CatalogSpec
		health cache.Health
		want   string
	}{
		{kube.CatalogSpec{}, loading, "CONNECTING since 0: Loading: wait"},
		{warned, ready, "READY since 1: InvalidIntervalError: bad interval"},
		{warned, degraded, "READY since 1: InvalidContent: no head; bad interval"},
		{kube.CatalogSpec{}, ready, "READY since 1: : "},
		{kube.CatalogSpec{}, cache.Health{State: cache.StateFailed, Reason: catalog.ReasonTimeout, Message: "a\nb"}, `TRANSIENT_FAILURE since 4: Timeout: a\nb`},
		{invalid, loading, "TRANSIENT_FAILURE since 4: SpecInvalidError: no address"},
	} {
		given, untouched := status, *status.DeepCopy()
		status = kube.CatalogSourceStatus(given, step.spec, step.health, time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC))
		connection := status.GRPCConnectionState
		got := fmt.Sprintf("%s since %d: %s: %s", connection.LastObservedState, connection.LastConnectTime.Hour(), status.Reason, status.Message)
		if got != step.want || status.RegistryServiceStatus.ServiceName != "kept" || !cmp.Equal(given, untouched) {
			t.Errorf("got %q, want %q; the given status changed by %q", got, step.want, cmp.Diff(untouched, given))
		}
	}
}

func TestCatalogHealthOfSubscriptions(t *testing.T) {
	spoil := func(name string) func(*catalog.Builder) {
		return func(b *catalog.Builder) {
			b.AddPackage(catalog.PackageSpec{Name: name, DefaultChannel: "stable"})
			b.AddChannel(catalog.ChannelSpec{Package: name, Name: "stable", Err: errors.New("no head")})
		}
	}
	s := newSite(t, releases("cart", 1), spoil("gauge"))
	s.offer("barren", spoil("other"))
	s.offer("empty")
	s.offer("fork", releases("other", 1), spoil("cart"))
	s.setView("stale", catalog.View{Snapshot: new(catalog.Snapshot), Err: errRefused, Stale: true})
	cart, gauge := s.subscribe("cart"), s.subscribe("gauge")
	check := func(subscription *v1alpha1.Subscription, want string) {
		t.Helper()
		s.reconcile()
		var entries []string
		for _, h := range subscription.Status.CatalogHealth {
			entries = append(entries, fmt.Sprint(h.CatalogSourceRef.Name, ":", h.Healthy))
		}
		condition := subscription.Status.GetCondition(v1alpha1.SubscriptionCatalogSourcesUnhealthy)
		if got := strings.Join(append(entries, string(condition.Status), condition.Message), " "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", subscription.Name, got, want)
		}
	}
	check(cart, "barren:false empty:true fork:true main:true stale:false True unhealthy: olm/barren (InvalidContent), olm/stale (Unreachable)")
	s.options.RelevantCatalogsOnly = true
	check(cart, "barren:false empty:true fork:true main:true stale:false False every catalog that matters to this subscription is healthy")
	check(gauge, "barren:false empty:true fork:true main:false stale:false True unhealthy: olm/main (InvalidContent)")

	// A catalog keeps its health while it loads, unless it has been created again.
	s.views = nil
	s.setView("main", catalog.View{Err: errStillLoading})
	check(cart, "main:true False every catalog that matters to this subscription is healthy")
	s.others = append(s.others, &v1alpha1.CatalogSource{ObjectMeta: metav1.ObjectMeta{Namespace: "olm", Name: "main", UID: "new"}})
	check(cart, "main:false True unhealthy: olm/main (Loading)")
}
