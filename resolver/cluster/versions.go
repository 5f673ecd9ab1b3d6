package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// versions are a cluster's. One that the user may not read is empty, and has a note.
type versions struct {
	kube, openShift string
	isOpenShift     bool
	notes           []string
	learned         time.Time
}

func learnVersions(ctx context.Context, config *rest.Config, reader client.Reader) (v *versions, err error) {
	v = &versions{learned: time.Now()}
	v.kube, err = kubeVersion(ctx, config)
	if apierrors.IsForbidden(err) {
		v.notes = append(v.notes, "no permission to get the Kubernetes version")
	} else if err != nil {
		return nil, fmt.Errorf("getting its version: %w", err)
	}
	clusterVersion := objectOf(clusterVersionKind)
	switch err := reader.Get(ctx, client.ObjectKey{Name: "version"}, clusterVersion); {
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		return v, nil
	case apierrors.IsForbidden(err):
		v.notes = append(v.notes, "no permission to get clusterversions, for the OpenShift version")
	case err != nil:
		return nil, fmt.Errorf("getting its OpenShift version: %w", err)
	}
	v.isOpenShift = true
	v.openShift, _, _ = unstructured.NestedString(clusterVersion.Object, "status", "desired", "version")
	return v, nil
}

// kubeVersion does without discovery's ServerVersion, which takes no context.
func kubeVersion(ctx context.Context, config *rest.Config) (string, error) {
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return "", err
	}
	body, err := server.RESTClient().Get().AbsPath("/version").Do(ctx).Raw()
	if err != nil {
		return "", err
	}
	var info version.Info
	err = json.Unmarshal(body, &info)
	return info.GitVersion, err
}

// versionLifetime is how long a cluster's upgrade, which causes no event, may go unnoticed.
const versionLifetime = 5 * time.Minute

// versionCache spares the API server a question at each resolution.
type versionCache struct {
	config *rest.Config
	reader client.Reader
	latest atomic.Pointer[versions]
}

// findingOptions returns options with the versions. A nil cache knows none.
func (c *versionCache) findingOptions(ctx context.Context) (options kube.FindingOptions, err error) {
	if c == nil {
		return options, nil
	}
	known := c.latest.Load()
	if known == nil || time.Since(known.learned) > versionLifetime {
		known, err = learnVersions(ctx, c.config, c.reader)
		if err != nil {
			return options, err
		}
		c.latest.Store(known)
	}
	return kube.FindingOptions{KubeVersion: known.kube, OpenShiftVersion: known.openShift}, nil
}
