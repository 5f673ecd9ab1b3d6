package clustertest

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The kinds that a Site clears away.
var (
	CatalogSource     = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.CatalogSourceKind)
	Subscription      = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.SubscriptionKind)
	CSV               = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.ClusterServiceVersionKind)
	InstallPlan       = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.InstallPlanKind)
	OperatorCondition = operatorsv2.GroupVersion.WithKind("OperatorCondition")
)

// Object is the format of one of OLM's: its kind, namespace, name, further metadata and spec.
const Object = "apiVersion: operators.coreos.com/v1alpha1\nkind: %s\nmetadata: {namespace: %s, name: %s, %s}\nspec: {%s}"

// Site is one test's use of a server: a namespace for global catalogs, and one for subscriptions.
type Site struct {
	*testing.T
	*Server
	Global, Local string
}

// Site makes the two namespaces.
func (s *Server) Site(t *testing.T) *Site {
	c := &Site{T: t, Server: s}
	c.Global, c.Local = c.Namespace(), c.Namespace()
	return c
}

// Namespace makes one, which is emptied when the test ends.
func (c *Site) Namespace() string {
	name := fmt.Sprint("ns", c.namespaces.Add(1))
	c.AddNamespace(name)
	return name
}

// AddNamespace is like Namespace, for a given name. It may exist.
func (c *Site) AddNamespace(name string) {
	c.Must(client.IgnoreAlreadyExists(c.Client.Create(c.Context(), Named(corev1.SchemeGroupVersion.WithKind("Namespace"), "", name))))
	c.Cleanup(func() {
		for _, kind := range []schema.GroupVersionKind{CatalogSource, Subscription, CSV, InstallPlan, OperatorCondition, corev1.SchemeGroupVersion.WithKind("ConfigMap")} {
			c.Must(c.Client.DeleteAllOf(context.Background(), Named(kind, "", ""), client.InNamespace(name)))
		}
	})
}

// Must ends the test on an error.
func (c *Site) Must(err error) {
	c.Helper()
	must(c, err)
}

// Await is the function of that name.
func (c *Site) Await(observe func() string, parts ...string) {
	c.Helper()
	Await(c, observe, parts...)
}

// Createf formats the manifests for [Server.Create].
func (c *Site) Createf(format string, args ...any) {
	c.Helper()
	c.Create(c, fmt.Sprintf(format, args...))
}

// Named returns an empty object.
func Named(kind schema.GroupVersionKind, namespace, name string) *unstructured.Unstructured {
	object := new(unstructured.Unstructured)
	object.SetGroupVersionKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// Delete deletes an object that exists.
func (c *Site) Delete(kind schema.GroupVersionKind, namespace, name string) {
	c.Helper()
	c.Must(c.Client.Delete(c.Context(), Named(kind, namespace, name)))
}

// Patch goes to the status subresource if it starts with the status.
func (c *Site) Patch(kind schema.GroupVersionKind, namespace, name, patch string) {
	c.Helper()
	object, raw := Named(kind, namespace, name), client.RawPatch(types.MergePatchType, []byte(patch))
	if strings.HasPrefix(patch, `{"status"`) {
		c.Must(c.Client.Status().Patch(c.Context(), object, raw))
	} else {
		c.Must(c.Client.Patch(c.Context(), object, raw))
	}
}

// List returns the objects of a namespace, or of all if it is "".
func (c *Site) List(kind schema.GroupVersionKind, namespace string) []unstructured.Unstructured {
	c.Helper()
	var objects unstructured.UnstructuredList
	objects.SetGroupVersionKind(kind)
	c.Must(c.Client.List(c.Context(), &objects, client.InNamespace(namespace)))
	return objects.Items
}

// AddCatalog adds a CatalogSource with a server's address.
func (c *Site) AddCatalog(namespace, name string, s *Registry, spec ...string) {
	c.Helper()
	c.Createf(Object, "CatalogSource", namespace, name, "", fmt.Sprintf("sourceType: grpc, address: %q, %s", s.Address, strings.Join(spec, ", ")))
}

// Subscribe names the subscription after its package, and puts it in the local namespace.
func (c *Site) Subscribe(name, sourceNamespace, source string, spec ...string) {
	c.Helper()
	c.Createf(Object, "Subscription", c.Local, name, "", fmt.Sprintf("name: %s, sourceNamespace: %s, source: %s, %s", name, sourceNamespace, source, strings.Join(spec, ", ")))
}

// AddCSV plays the part of whatever applies plans.
func (c *Site) AddCSV(namespace, name, metadata string, spec ...string) {
	c.Helper()
	c.Createf(Object, "ClusterServiceVersion", namespace, name, metadata, "displayName: Test, install: {strategy: deployment}, "+strings.Join(spec, ", "))
}

// AddGroup adds an OperatorGroup for all namespaces.
func (c *Site) AddGroup(namespace string) {
	c.Helper()
	c.Createf("apiVersion: operators.coreos.com/v1\nkind: OperatorGroup\nmetadata: {namespace: %s, name: all}", namespace)
}
