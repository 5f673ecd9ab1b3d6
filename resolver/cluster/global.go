package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// defaultGlobalNamespace returns the one in which the cluster's OLM keeps global catalogs. Only an
// administrator can create a ClusterVersion, whereas a tenant may get a namespace, or a CRD, of any name.
// A wrong guess would let that tenant supply everyone's operators, so not knowing is an error.
func defaultGlobalNamespace(ctx context.Context, reader client.Reader) (string, error) {
	switch err := reader.Get(ctx, client.ObjectKey{Name: "version"}, objectOf(clusterVersionKind)); {
	case err == nil:
		return "openshift-marketplace", nil
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		return "olm", nil
	default:
		return "", fmt.Errorf("cannot tell whether this is OpenShift, and so which namespace is global; allow it to get clusterversions, or name the global namespace: %w", err)
	}
}

// learnGlobals settles which namespaces are global. They never change once it has succeeded.
func (c *Catalogs) learnGlobals(ctx context.Context) error {
	if c.global.Load() != nil {
		return nil
	}
	namespace, err := defaultGlobalNamespace(ctx, c.live)
	if err == nil {
		c.global.CompareAndSwap(nil, &[]string{namespace})
	}
	return err
}

// globals returns the global namespaces, of which there are none until learnGlobals has succeeded.
func (c *Catalogs) globals() []string {
	if known := c.global.Load(); known != nil {
		return *known
	}
	return nil
}
