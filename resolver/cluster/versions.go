package cluster

import (
	"context"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/internal/kubeapi"
)

// versions are a cluster's. One that could not be learned is empty.
type versions struct {
	kube, openShift string
	isOpenShift     bool
}

// versionLifetime is how long a cluster's upgrade, which causes no event, may go unnoticed.
const versionLifetime = 5 * time.Minute

// learnVersions learns that of Kubernetes only if it has a config.
func learnVersions(ctx context.Context, config *rest.Config, reader client.Reader) (v versions, err error) {
	if config != nil {
		if v.kube, err = kubeapi.KubeVersion(ctx, config); err != nil {
			return v, err
		}
	}
	v.openShift, v.isOpenShift, err = kubeapi.OpenShift(ctx, reader)
	return v, err
}

func (c *Catalogs) versions(ctx context.Context) (versions, error) {
	return c.knownVersions.get(versionLifetime, func() (versions, error) { return learnVersions(ctx, c.config, c.live) })
}

// recent spares the API server a question that it has lately answered.
type recent[T any] struct {
	mu      sync.Mutex
	value   T
	learned time.Time
}

// get holds no lock while it asks, so that each caller waits only on its own context.
func (r *recent[T]) get(lifetime time.Duration, ask func() (T, error)) (T, error) {
	r.mu.Lock()
	value, fresh := r.value, time.Since(r.learned) < lifetime
	r.mu.Unlock()
	if fresh {
		return value, nil
	}
	value, err := ask()
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.value, r.learned = value, time.Now()
	}
	return value, err
}
