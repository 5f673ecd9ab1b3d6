package kubeapi

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// EachPod visits the pods of a namespace that match a selector. They only add
// detail, so there are none if the selector is malformed or the user may not list them.
func EachPod(ctx context.Context, reader client.Reader, namespace, selector string, visit func(*unstructured.Unstructured)) error {
	parsed, malformed := labels.Parse(selector)
	if malformed != nil {
		return nil //nolint:nilerr // the selector is from a CSV, which has failed for that
	}
	err := Each(ctx, reader, corev1.SchemeGroupVersion.WithKind("Pod"), client.ListOptions{Namespace: namespace, LabelSelector: parsed}, visit)
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}
