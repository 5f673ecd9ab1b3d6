package live

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"

	"google.golang.org/grpc"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Forward returns a source that reads a catalog as OLM sees it: from the pod that serves it,
// by port forwarding through the API server. It opens no local port. Otherwise is read if that
// fails, which becomes one of [Cluster.Notes]. It is also the source of a catalog that is served
// outside the cluster, or is not the cluster's own.
func (c *Cluster) Forward(spec kube.CatalogSpec, limits catalog.Limits, otherwise catalog.Source) catalog.Source {
	own, ok := c.served[spec.ID]
	same := ok && own.Image == spec.Image && own.CatalogDir == spec.CatalogDir && own.Address == spec.Address && own.ConfigMap == spec.ConfigMap
	if !same || spec.Err != nil || spec.Address != "" && !serviceAddress.MatchString(spec.Address) {
		return otherwise
	}
	return catalog.SourceFunc(func(ctx context.Context) (*catalog.Snapshot, error) {
		snapshot, forwardErr := c.readPod(ctx, spec, limits)
		if forwardErr == nil || ctx.Err() != nil || catalog.ReasonOf(forwardErr) == catalog.ReasonTooLarge {
			return snapshot, forwardErr
		}
		snapshot, err := otherwise.Snapshot(ctx)
		if err != nil {
			return nil, fmt.Errorf("%w; nor could its pod be read: %s", err, forwardErr.Error())
		}
		c.notef("catalog %s was read from its source, which may differ from what OLM sees, since its pod could not be: %v", spec.ID, forwardErr)
		return snapshot, nil
	})
}

func (c *Cluster) readPod(ctx context.Context, spec kube.CatalogSpec, limits catalog.Limits) (*catalog.Snapshot, error) {
	if spec.ID.Namespace == "" {
		return c.readCatalogd(ctx, spec, limits)
	}
	servers, err := c.findServers(ctx, spec)
	if err != nil {
		return nil, err
	}
	target := servers[0]
	dial := grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return target.dial(ctx, c.config) })
	source := registry.Source{Address: "passthrough:///" + target.pod.Name, DialOptions: []grpc.DialOption{dial}, Limits: limits}
	if spec.Image == "" || target.digest == "" {
		return source.Snapshot(ctx)
	}
	return c.options.Served.read(ctx, content{namespace: target.pod.Namespace, digest: target.digest, folder: spec.CatalogDir}, source)
}

// serviceAddress captures the name, namespace and port of a Service.
var serviceAddress = regexp.MustCompile(`^([^.]+)\.([^.]+)\.svc(?:\.[^:]*)?:(\d+)$`)

func (c *Cluster) findServers(ctx context.Context, spec kube.CatalogSpec) ([]podPort, error) {
	const olmLabel, olmPort = "olm.catalogSource", 50051
	address := serviceAddress.FindStringSubmatch(spec.Address)
	if address == nil {
		return c.findPods(ctx, spec.ID.Namespace, map[string]string{olmLabel: spec.ID.Name}, intstr.FromInt32(olmPort))
	}
	return c.podsBehind(ctx, client.ObjectKey{Namespace: address[2], Name: address[1]}, address[3])
}

func (c *Cluster) podsBehind(ctx context.Context, key client.ObjectKey, port string) ([]podPort, error) {
	var service corev1.Service
	if err := c.Reader.Get(ctx, key, &service); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return strconv.Itoa(int(p.Port)) == port })
	if i < 0 || len(service.Spec.Selector) == 0 {
		return nil, fmt.Errorf("no pod is behind port %s of Service %s", port, key)
	}
	return c.findPods(ctx, key.Namespace, service.Spec.Selector, service.Spec.Ports[i].TargetPort)
}

// findPods returns at least one, or an error.
func (c *Cluster) findPods(ctx context.Context, namespace string, labels client.MatchingLabels, port intstr.IntOrString) (ready []podPort, _ error) {
	var pods corev1.PodList
	if err := c.Reader.List(ctx, &pods, client.InNamespace(namespace), labels); err != nil {
		return nil, err
	}
	for _, pod := range pods.Items {
		if number := portNumber(pod, port); isReady(pod) && number != 0 {
			ready = append(ready, podPort{client.ObjectKeyFromObject(&pod), number, catalogDigest(pod)})
		}
	}
	if ready == nil {
		return nil, errors.New("no pod of it is ready")
	}
	return ready, nil
}

func isReady(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// portNumber returns 0 for a name that none of the pod's ports has.
func portNumber(pod corev1.Pod, port intstr.IntOrString) int32 {
	for _, container := range pod.Spec.Containers {
		for _, declared := range container.Ports {
			if port.Type == intstr.String && declared.Name == port.StrVal {
				return declared.ContainerPort
			}
		}
	}
	return port.IntVal
}
