package cluster

import (
	"context"
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// With their Go types, one object of these kinds that cannot be decoded fails a whole list, or panics.
var (
	catalogSourceKind     = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.CatalogSourceKind)
	subscriptionKind      = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.SubscriptionKind)
	csvKind               = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.ClusterServiceVersionKind)
	installPlanKind       = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.InstallPlanKind)
	operatorGroupKind     = operatorsv1.GroupVersion.WithKind(operatorsv1.OperatorGroupKind)
	operatorConditionKind = operatorsv2.GroupVersion.WithKind("OperatorCondition")
)

var (
	clusterVersionKind = schema.GroupVersionKind{Group: "config.openshift.io", Version: "v1", Kind: "ClusterVersion"}
	configMapKind      = corev1.SchemeGroupVersion.WithKind("ConfigMap")
	crdKind            = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")
	secretKind         = corev1.SchemeGroupVersion.WithKind("Secret")
)

// timed gives each request a deadline, which a caller's client and context may both lack.
type timed struct{ client.Reader }

func (r timed) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return r.Reader.Get(ctx, key, object, options...)
}

func (r timed) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return r.Reader.List(ctx, list, options...)
}

func objectOf(kind schema.GroupVersionKind) *unstructured.Unstructured {
	object := new(unstructured.Unstructured)
	object.SetGroupVersionKind(kind)
	return object
}

func metadataOf(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind}}
}

// notCopied selects the CSVs that lack the label of a copy.
func notCopied() labels.Selector {
	selector, _ := labels.Parse("!" + v1alpha1.CopiedLabelKey) // the key is valid
	return selector
}

// listPage does not ask for copied CSVs.
func listPage(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, options client.ListOptions) (*unstructured.UnstructuredList, error) {
	if kind == csvKind {
		options.LabelSelector = notCopied()
	}
	page := new(unstructured.UnstructuredList)
	page.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return page, reader.List(ctx, page, &options)
}

// list returns the objects of a namespace, or of all if it is "".
func list(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, namespace string) ([]unstructured.Unstructured, error) {
	all, err := listPage(ctx, reader, kind, client.ListOptions{Namespace: namespace})
	return all.Items, err
}

// addListed adds the objects of one kind. One that cannot be decoded is no error here.
func addListed(ctx context.Context, reader client.Reader, objects *kube.Objects, kind schema.GroupVersionKind, namespaces ...string) error {
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
		items, err := list(ctx, reader, kind, namespace)
		if err != nil {
			return err
		}
		for i := range items {
			objects.Add(&items[i])
		}
	}
	return nil
}

// get asks for an unstructured object, for which a manager's client starts no informer.
func get[T any](ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, namespace, name string) (typed T, err error) {
	object := objectOf(kind)
	if err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil {
		return typed, err
	}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed)
	return typed, err
}
