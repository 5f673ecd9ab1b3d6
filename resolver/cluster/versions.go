package cluster

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// versionLifetime is how long a cluster's upgrade, which causes no event, may go unnoticed.
const versionLifetime = 5 * time.Minute

// versionCache knows a cluster's Kubernetes and OpenShift versions.
type versionCache struct {
	config *rest.Config
	reader client.Reader
	latest atomic.Pointer[learnedVersions]
}

type learnedVersions struct {
	kube, openShift string
	at              time.Time
}

// findingOptions returns options with the versions that the user may read. A nil cache knows none.
func (v *versionCache) findingOptions(ctx context.Context) (kube.FindingOptions, error) {
	if v == nil {
		return kube.FindingOptions{}, nil
	}
	known := v.latest.Load()
	if known == nil || time.Since(known.at) > versionLifetime {
		live := &Live{Reader: v.reader, config: v.config}
		if err := live.learnVersions(ctx); err != nil {
			return kube.FindingOptions{}, err
		}
		known = &learnedVersions{live.KubeVersion, live.OpenShiftVersion, time.Now()}
		v.latest.Store(known)
	}
	return kube.FindingOptions{KubeVersion: known.kube, OpenShiftVersion: known.openShift}, nil
}
