package peer

import (
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"testing"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/clientset/versioned/fake"
	v1listers "github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/listers/operators/v1"
	v1alpha1listers "github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/listers/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry"
	olmresolver "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	olmcache "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/cache"
	olmsolver "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/solver"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/operatorlister"
	"github.com/operator-framework/operator-registry/pkg/client"
	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	informercache "k8s.io/client-go/tools/cache"

	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
)

// registries are real registry servers for some catalogs, and OLM's clients of them.
type registries struct {
	clients map[registry.CatalogKey]client.Interface
	// streams counts the listings served. It stands still while OLM's cache is warm.
	streams atomic.Int64
}

// serve starts a server for each catalog, until tb ends. Those that are down refuse to list their bundles.
func serve(tb testing.TB, catalogs []workload.Catalog, down ...catalog.ID) *registries {
	r := &registries{clients: map[registry.CatalogKey]client.Interface{}}
	for _, c := range catalogs {
		intercept := grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			r.streams.Add(1)
			if slices.Contains(down, c.ID) {
				return errors.New("the catalog is down")
			}
			return handle(server, stream)
		})
		conn, err := client.NewClient(registrytest.Serve(tb, c.FS, intercept).Address)
		if err != nil {
			tb.Fatal(err)
		}
		tb.Cleanup(func() { _ = conn.Close() })
		r.clients[registry.CatalogKey{Namespace: c.ID.Namespace, Name: c.ID.Name}] = conn
	}
	return r
}

// ClientsForNamespaces implements olmresolver.RegistryClientProvider.
func (r *registries) ClientsForNamespaces(namespaces ...string) map[registry.CatalogKey]client.Interface {
	clients := map[registry.CatalogKey]client.Interface{}
	for key, c := range r.clients {
		if slices.Contains(namespaces, key.Namespace) {
			clients[key] = c
		}
	}
	return clients
}

// olm is OLM's resolver, with its own sources and cache, and a cluster in memory.
type olm struct{ resolver *olmresolver.Resolver }

// newOLM returns a resolver whose first request will read the catalogs from r.
func newOLM(tb testing.TB, w workload.Workload, r *registries) olm {
	var sources, groups, subscriptions, csvs []runtime.Object
	for _, c := range w.Catalogs {
		sources = append(sources, &v1alpha1.CatalogSource{
			ObjectMeta: metav1.ObjectMeta{Namespace: c.ID.Namespace, Name: c.ID.Name},
			Spec:       v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeGrpc, Priority: c.Priority},
		})
	}
	for _, ns := range w.Namespaces {
		groups = append(groups, &operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: "group"}})
		for _, s := range ns.Subscriptions {
			subscriptions = append(subscriptions, s)
		}
		for _, csv := range ns.CSVs {
			csvs = append(csvs, csv)
		}
	}
	index := func(objects []runtime.Object) informercache.Indexer {
		indexer := informercache.NewIndexer(informercache.MetaNamespaceKeyFunc,
			informercache.Indexers{informercache.NamespaceIndex: informercache.MetaNamespaceIndexFunc})
		for _, object := range objects {
			if err := indexer.Add(object); err != nil {
				tb.Fatal(err)
			}
		}
		return indexer
	}
	lister := operatorlister.NewLister()
	listers := lister.OperatorsV1alpha1()
	listers.RegisterCatalogSourceLister(metav1.NamespaceAll, v1alpha1listers.NewCatalogSourceLister(index(sources)))
	listers.RegisterSubscriptionLister(metav1.NamespaceAll, v1alpha1listers.NewSubscriptionLister(index(subscriptions)))
	listers.RegisterClusterServiceVersionLister(metav1.NamespaceAll, v1alpha1listers.NewClusterServiceVersionLister(index(csvs)))
	lister.OperatorsV1().RegisterOperatorGroupLister(metav1.NamespaceAll, v1listers.NewOperatorGroupLister(index(groups)))

	log := logrus.New()
	log.SetOutput(io.Discard)
	log.SetLevel(logrus.PanicLevel)
	provider := olmresolver.SourceProviderFromRegistryClientProvider(r, listers.CatalogSourceLister(), log)
	cache := olmresolver.NewOperatorCacheProvider(lister, fake.NewSimpleClientset(subscriptions...), provider, log)
	return olm{olmresolver.NewDefaultResolver(cache, log)}
}

// olmAnswer is what OLM says about a namespace: the bundles to install, or an error.
type olmAnswer struct {
	entries []*olmcache.Entry
	err     error
}

func (o olm) resolve(ns workload.Namespace) olmAnswer {
	entries, err := o.resolver.Resolve([]string{ns.Name, workload.Global}, ns.Subscriptions)
	return olmAnswer{entries, err}
}

// unsatisfiable reports whether OLM went all the way to its solver, and found no plan.
func (a olmAnswer) unsatisfiable() bool {
	_, ok := errors.AsType[olmsolver.NotSatisfiable](a.err)
	return ok
}
