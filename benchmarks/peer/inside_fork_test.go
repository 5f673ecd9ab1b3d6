package peer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	catalogoperator "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/catalog"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/reconciler"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/kubestate"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/metrics"
	"github.com/sirupsen/logrus"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/bulkhead/bulkhead/resolver/cluster"
)

// operatorFields are two unexported fields of OLM's catalog operator.
type operatorFields struct {
	resolver       resolver.StepResolver
	nsResolveQueue namespaceQueue
}

// endOfNewOperator holds the lines that a fork adds to OLM's NewOperator, with the
// variables that they find there. docs/guides/inside-olm.md quotes them.
func endOfNewOperator(ctx context.Context, config *rest.Config, operatorNamespace string, op *operatorFields) (*operatorFields, error) {
	requeue := func(namespace string) { op.nsResolveQueue.Add(types.NamespacedName{Name: namespace}) }
	steps, err := cluster.NewStepResolver(ctx, config, operatorNamespace, requeue, cluster.StepOptions{})
	if err != nil {
		return nil, err
	}
	op.resolver = resolver.NewInstrumentedResolver(steps,
		metrics.RegisterDependencyResolutionSuccess, metrics.RegisterDependencyResolutionFailure)
	return op, nil
}

// startOfHealthy holds the lines that a fork adds to the method healthy of OLM's catalogHealthReconciler.
// Rest stands for what follows them. docs/guides/inside-olm.md quotes them.
func startOfHealthy(catalog *v1alpha1.CatalogSource, rest func() (bool, error)) (bool, error) {
	if cluster.Unusable(catalog) {
		return false, nil
	}
	return rest()
}

// swapResolver has the effect of endOfNewOperator, which was all of the patch in earlier releases.
func swapResolver(ctx context.Context, config *rest.Config, op *catalogoperator.Operator) error {
	fields := &operatorFields{nsResolveQueue: *field[namespaceQueue](op, "nsResolveQueue")}
	swapped, err := endOfNewOperator(ctx, config, globalNamespace, fields)
	if err == nil {
		*field[resolver.StepResolver](op, "resolver") = interruptible{swapped.resolver}
	}
	return err
}

// swapHealth has the effect of startOfHealthy. All that is left of that method asks this factory.
func swapHealth(_ context.Context, _ *rest.Config, op *catalogoperator.Operator) error {
	for _, loop := range loopsOf(op) {
		syncer := *field[kubestate.Syncer](loop, "syncer")
		if fmt.Sprintf("%T", syncer) == "*subscription.subscriptionSyncer" {
			health := (*field[kubestate.ReconcilerChain](syncer, "reconcilers"))[1]
			factory := field[reconciler.RegistryReconcilerFactory](health, "registryReconcilerFactory")
			*factory = healthFactory{*factory}
			return nil
		}
	}
	return errors.New("the operator has no subscription syncer")
}

type healthFactory struct {
	next reconciler.RegistryReconcilerFactory
}

func (f healthFactory) ReconcilerForSource(source *v1alpha1.CatalogSource) reconciler.RegistryReconciler {
	if next := f.next.ReconcilerForSource(source); next != nil {
		return healthChecker{next}
	}
	return nil
}

type healthChecker struct{ reconciler.RegistryReconciler }

func (c healthChecker) CheckRegistryServer(log *logrus.Entry, source *v1alpha1.CatalogSource) (bool, error) {
	return startOfHealthy(source, func() (bool, error) { return c.RegistryReconciler.CheckRegistryServer(log, source) })
}

// interruptions has, by namespace, a func() to run once between OLM's look at it and the resolver's.
var interruptions sync.Map

type interruptible struct{ next resolver.StepResolver }

func (r interruptible) ResolveSteps(namespace string) ([]*v1alpha1.Step, []v1alpha1.BundleLookup, []*v1alpha1.Subscription, error) {
	if interruption, ok := interruptions.LoadAndDelete(namespace); ok {
		interruption.(func())()
	}
	return r.next.ResolveSteps(namespace)
}

// The two clusters that the TestInsideOLM tests share. Each starts when it is first needed.
var (
	stockOLM  = &sharedCluster{}
	forkedOLM = &sharedCluster{alterations: []alteration{swapResolver, swapHealth}}
)

func TestMain(m *testing.M) {
	m.Run()
	if err := errors.Join(stockOLM.stop(), forkedOLM.stop()); err != nil {
		fmt.Fprintln(os.Stderr, "stopping the clusters:", err)
		os.Exit(1)
	}
}
