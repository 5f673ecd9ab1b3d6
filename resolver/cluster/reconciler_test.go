package cluster

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
	"github.com/bulkhead/bulkhead/resolver"
)

// The rest of the reconciler is tested through examples/controller.

func TestTimeoutFreesAWorkerThatHasNoBudget(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	hard := c.Local
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Pigeonholes(), clustertest.Package("cart", 1)))
	c.Subscribe("hard", c.Global, "shop")

	// This manager has none of the options that an importer could forget.
	m, err := manager.New(c.Config, manager.Options{
		Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	})
	c.Must(err)
	if err := AddReconciler(m, catalogsOf(c, c.Client), ReconcilerOptions{}); err == nil {
		t.Error("the reconciler took Catalogs that watch nothing")
	}
	catalogs, err := AddCatalogs(m, CatalogOptions{GlobalNamespaces: []string{c.Global}})
	c.Must(err)
	var stuck atomic.Bool
	c.Must(AddReconciler(m, catalogs, ReconcilerOptions{Workers: 1, Timeout: 2 * time.Second, Policy: func(request *resolver.Request) {
		request.Budget = resolver.NoLimit
		if request.Namespace == hard && request.Catalogs[0].Usable() {
			stuck.Store(true)
		}
	}}))
	stopped := make(chan error, 1)
	go func() { stopped <- m.Start(t.Context()) }()
	t.Cleanup(func() { c.Must(<-stopped) })

	c.Await(func() string { return fmt.Sprint("the worker is stuck: ", stuck.Load()) }, "true")
	c.Local = c.Namespace()
	c.Subscribe("cart", c.Global, "shop")
	c.Await(func() string { return fmt.Sprint("plans: ", len(c.List(clustertest.InstallPlan, c.Local))) }, "plans: 1")
}
