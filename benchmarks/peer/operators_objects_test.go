package peer

import (
	"context"
	"fmt"
	"testing"
	"time"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// eventually polls until check returns nil, and otherwise fails with its last error.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	deadline := time.Now().Add(*patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("after %v: %v", *patience, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (c *olmCluster) create(t *testing.T, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		if err := c.Create(t.Context(), object); err != nil {
			t.Fatal(err)
		}
	}
}

// createUntilCleanup is for an object that would disturb later tests.
func (c *olmCluster) createUntilCleanup(t *testing.T, object client.Object) {
	t.Helper()
	c.create(t, object)
	t.Cleanup(func() {
		if err := client.IgnoreNotFound(c.Delete(context.Background(), object)); err != nil {
			t.Error(err)
		}
	})
}

// createNamespace makes one whose OperatorGroup targets only itself.
func (c *olmCluster) createNamespace(t *testing.T, name string) {
	t.Helper()
	c.create(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, &operatorsv1.OperatorGroup{
		ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "group"},
		Spec:       operatorsv1.OperatorGroupSpec{TargetNamespaces: []string{name}},
	})
}

// subscriptionTo returns a Subscription that is named after its package.
func subscriptionTo(namespace, pkg string, source *v1alpha1.CatalogSource) *v1alpha1.Subscription {
	return &v1alpha1.Subscription{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: pkg},
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSourceNamespace: source.Namespace, CatalogSource: source.Name, Package: pkg, Channel: onlyChannel,
		},
	}
}

// awaitPhase waits for a CSV to be in a phase.
func (c *olmCluster) awaitPhase(t *testing.T, namespace, name string, phase v1alpha1.ClusterServiceVersionPhase) {
	t.Helper()
	csv := new(v1alpha1.ClusterServiceVersion)
	eventually(t, func() error {
		if err := c.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, csv); err != nil {
			return err
		}
		if status := csv.Status; status.Phase != phase {
			return fmt.Errorf("CSV %s is %q (%s: %s), want %s", name, status.Phase, status.Reason, status.Message, phase)
		}
		return nil
	})
}
