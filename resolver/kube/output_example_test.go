package kube_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func ExampleObjects_Output() {
	ctx := context.Background()
	var objects kube.Objects
	if err := objects.Read(ctx, "cart.yaml", strings.NewReader(`
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {namespace: shop, name: cart}
spec: {name: cart, source: community, sourceNamespace: olm, installPlanApproval: Manual}
`)); err != nil {
		log.Fatal(err)
	}
	var b catalog.Builder
	b.AddPackage(catalog.PackageSpec{Name: "cart", DefaultChannel: "stable"})
	b.AddChannel(catalog.ChannelSpec{Package: "cart", Name: "stable", Entries: []catalog.EntrySpec{{Name: "cart.v1"}}})
	b.AddBundle(catalog.BundleSpec{Package: "cart", Name: "cart.v1", Version: "1.0.0", Image: "example.com/cart:v1"})
	views := []catalog.View{
		{ID: catalog.ID{Namespace: "olm", Name: "community"}, Snapshot: b.Build()},
		{ID: catalog.ID{Namespace: "olm", Name: "partners"}, Err: errors.New("connection refused")},
	}
	var plans []*v1alpha1.InstallPlan // those that the namespace has

	request := objects.Request("shop", views, "olm")
	request.OnOutage = resolver.OutageHold
	result, err := resolver.Resolve(ctx, request)
	if err != nil {
		log.Fatal(err)
	}
	out := objects.Output(request, result, kube.OutputOptions{Now: time.Now(), InstallPlans: plans})

	status, plan := out.Subscriptions[0].Status, out.InstallPlans[0]
	fmt.Println(status.State, status.CurrentCSV)
	fmt.Println(status.GetCondition(v1alpha1.SubscriptionCatalogSourcesUnhealthy).Message)
	fmt.Println(plan.Status.Phase, plan.Status.BundleLookups[0].Path)
	// Output:
	// UpgradePending cart.v1
	// unhealthy: olm/partners (Unreachable)
	// RequiresApproval example.com/cart:v1
}

func ExampleCatalogSourceStatus() {
	source := &v1alpha1.CatalogSource{Spec: v1alpha1.CatalogSourceSpec{SourceType: "grpc", Address: "community.olm.svc:50051"}}
	health := cache.Health{State: cache.StateFailed, Reason: catalog.ReasonUnreachable, Message: "connection refused"}

	status := kube.CatalogSourceStatus(source.Status, kube.ValidateCatalogSource(source), health, time.Now())
	fmt.Println(status.GRPCConnectionState.LastObservedState, status.Reason, status.Message)
	// Output: TRANSIENT_FAILURE Unreachable connection refused
}
