// Package kubeapi has what a controller and the command both ask of an API server.
package kubeapi

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// KubeVersion returns a cluster's, or "" if the user may not get it. It does without
// discovery's ServerVersion, which takes no context.
func KubeVersion(ctx context.Context, config *rest.Config) (string, error) {
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return "", err
	}
	body, err := server.RESTClient().Get().AbsPath("/version").Do(ctx).Raw()
	if apierrors.IsForbidden(err) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("getting its version: %w", err)
	}
	var info version.Info
	err = json.Unmarshal(body, &info)
	return info.GitVersion, err
}

// OpenShift reports whether a cluster is one, and its version unless the user may not get that.
func OpenShift(ctx context.Context, reader client.Reader) (release string, is bool, err error) {
	object := new(unstructured.Unstructured)
	object.SetGroupVersionKind(schema.GroupVersionKind{Group: "config.openshift.io", Version: "v1", Kind: "ClusterVersion"})
	switch err := reader.Get(ctx, client.ObjectKey{Name: "version"}, object); {
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		return "", false, nil
	case err != nil && !apierrors.IsForbidden(err):
		return "", false, fmt.Errorf("getting its OpenShift version: %w", err)
	}
	release, _, _ = unstructured.NestedString(object.Object, "status", "desired", "version")
	return release, true, nil
}
