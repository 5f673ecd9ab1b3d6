package cluster

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"google.golang.org/grpc"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/flowcontrol"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// What OLM makes of the resolver's answers is tested in the module benchmarks/peer.

const stepCatalog = `
{"schema": "olm.package", "name": "ledger", "defaultChannel": "stable"}
{"schema": "olm.channel", "package": "ledger", "name": "stable", "entries": [{"name": "ledger.v1"}]}
{"schema": "olm.bundle", "package": "ledger", "name": "ledger.v1", "image": "registry.invalid/ledger:v1",
 "properties": [{"type": "olm.package", "value": {"packageName": "ledger", "version": "1.0.0"}}]}
`

// stepObjects is a catalog of that spec, and a subscription to it.
func stepObjects(namespace, catalogSpec string) string {
	return fmt.Sprintf(`
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {namespace: %[1]s, name: main}
spec: %[2]s
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {namespace: %[1]s, name: ledger}
spec: {name: ledger, source: main, sourceNamespace: %[1]s}
`, namespace, catalogSpec)
}

// describeAnswer describes what a resolver says of a namespace.
func describeAnswer(r *StepResolver, namespace string) func() string {
	return func() string {
		_, lookups, subscriptions, err := r.ResolveSteps(namespace)
		answer := []string{fmt.Sprint("error: ", err)}
		for _, lookup := range lookups {
			answer = append(answer, "unpack "+lookup.Identifier)
		}
		for _, s := range subscriptions {
			answer = append(answer, s.Status.GetCondition(kube.ConditionBlocked).Message)
		}
		return strings.Join(answer, "\n")
	}
}

func TestStepResolver(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	server := c.Server
	var requeued atomic.Int64
	var requests sync.Map
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r, err := NewStepResolver(ctx, server.Config, "nowhere", func(namespace string) {
		if namespace == c.Local {
			requeued.Add(1)
		}
	}, StepOptions{
		PollInterval: time.Hour,
		Policy: func(request *resolver.Request) {
			requests.Store(request.Namespace, fmt.Sprint(request.OnOutage, " ", request.Budget))
			switch request.Namespace {
			case "steps-spoilt":
				request.OnOutage = "panic"
			case c.Local:
				request.Budget = time.Millisecond
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}

	t.Run("holds and has a budget, unless the policy says otherwise", func(t *testing.T) {
		clustertest.Await(t, describeAnswer(r, "steps-empty"), "error: <nil>")
		if got, _ := requests.Load("steps-empty"); got != "hold 2s" {
			t.Errorf("the request has %v, want hold 2s", got)
		}
		clustertest.Await(t, describeAnswer(r, "steps-spoilt"), "panic")
	})

	t.Run("leaves an image for OLM to pull", func(t *testing.T) {
		images := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the image was pulled") }))
		defer images.Close()
		c.AddNamespace("steps-image")
		server.Create(t, stepObjects("steps-image", `{sourceType: grpc, image: "`+images.Listener.Addr().String()+`/catalog:v1"}`))
		clustertest.Await(t, describeAnswer(r, "steps-image"), "error: <nil>", "OLM has not started a pod")
	})

	t.Run("reads a catalog again when OLM reconnects", func(t *testing.T) {
		var listings atomic.Int64
		registry := registrytest.Serve(t, fstest.MapFS{"catalog.json": {Data: []byte(stepCatalog)}},
			grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
				if strings.HasSuffix(info.FullMethod, "/ListBundles") {
					listings.Add(1)
				}
				return handle(server, stream)
			}))
		objects := stepObjects("steps-pod", `{sourceType: grpc, address: "`+registry.Address+`"}`)
		c.AddNamespace("steps-pod")
		server.Create(t, objects)
		clustertest.Await(t, describeAnswer(r, "steps-pod"), "unpack ledger.v1")
		for i, at := range []string{"2026-01-01T00:00:00Z", "2026-01-02T00:00:00Z"} {
			patch := `{"status": {"connectionState": {"lastObservedState": "READY", "lastConnect": "` + at + `"}}}`
			if err := server.Client.Status().Patch(t.Context(), clustertest.Decode(t, objects)[0], client.RawPatch(types.MergePatchType, []byte(patch))); err != nil {
				t.Fatal(err)
			}
			clustertest.Await(t, func() string { return fmt.Sprint(listings.Load(), " listings") }, fmt.Sprint(i+2, " listings"))
		}
	})

	t.Run("plans for a Manual subscription only once OLM must have seen it", func(t *testing.T) {
		registry := registrytest.Serve(t, fstest.MapFS{"catalog.json": {Data: []byte(stepCatalog)}})
		objects := stepObjects("steps-manual", `{sourceType: grpc, address: "`+registry.Address+`"}`)
		c.AddNamespace("steps-manual")
		server.Create(t, objects)
		answer := describeAnswer(r, "steps-manual")
		clustertest.Await(t, answer, "unpack ledger.v1")
		for _, edit := range []struct {
			spec string
			want [3]bool // whether each of the next answers has the plan
		}{
			{`{"installPlanApproval": "Manual"}`, [3]bool{false, true, true}},
			{`{"channel": "stable"}`, [3]bool{false, true, true}},
			{`{"installPlanApproval": "Automatic"}`, [3]bool{true, true, true}},
		} {
			patch := `{"spec": ` + edit.spec + `}`
			if err := server.Client.Patch(t.Context(), clustertest.Decode(t, objects)[1], client.RawPatch(types.MergePatchType, []byte(patch))); err != nil {
				t.Fatal(err)
			}
			for i, want := range edit.want {
				if got := answer(); strings.Contains(got, "unpack ledger.v1") != want {
					t.Errorf("answer %d after the edit %s is %q; want a plan: %t", i+1, edit.spec, got, want)
				}
			}
		}
	})

	t.Run("has an undecided namespace tried again", func(t *testing.T) {
		r.pacer.pauses = flowcontrol.NewBackOff(0, 0)
		c.AddCatalog(c.Local, "shop", c.Serve(clustertest.Pigeonholes()))
		c.Subscribe("hard", c.Local, "shop")
		// No object or catalog changes as often as this.
		clustertest.Await(t, func() string {
			return fmt.Sprint(describeAnswer(r, c.Local)(), " requeued: ", requeued.Load() > 5)
		}, "the time allowed ran out", "requeued: true")
	})

	t.Run("ends with its context", func(t *testing.T) {
		stop()
		clustertest.Await(t, describeAnswer(r, "steps-pod"), "context canceled")
	})
}
