package cluster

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
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (l *Live) learnVersions(ctx context.Context) error {
	if err := l.learnKubeVersion(ctx); apierrors.IsForbidden(err) {
		l.notef("no permission to get the Kubernetes version")
	} else if err != nil {
		return fmt.Errorf("getting its version: %w", err)
	}
	clusterVersion := objectOf(schema.GroupVersionKind{Group: "config.openshift.io", Version: "v1", Kind: "ClusterVersion"})
	switch err := l.Reader.Get(ctx, client.ObjectKey{Name: "version"}, clusterVersion); {
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		return nil
	case apierrors.IsForbidden(err):
		l.notef("no permission to get clusterversions, for the OpenShift version")
	case err != nil:
		return fmt.Errorf("getting its OpenShift version: %w", err)
	}
	l.OpenShift = true
	l.OpenShiftVersion, _, _ = unstructured.NestedString(clusterVersion.Object, "status", "desired", "version")
	return nil
}

// learnKubeVersion does without discovery's ServerVersion, which takes no context.
func (l *Live) learnKubeVersion(ctx context.Context) error {
	server, err := discovery.NewDiscoveryClientForConfig(l.config)
	if err != nil {
		return err
	}
	body, err := server.RESTClient().Get().AbsPath("/version").Do(ctx).Raw()
	if err != nil {
		return err
	}
	var info version.Info
	err = json.Unmarshal(body, &info)
	l.KubeVersion = info.GitVersion
	return err
}
