package live

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/bulkhead/bulkhead/catalog"
)

// Served lets clusters whose pods run one catalog image read it once. The zero Served is ready for use.
type Served struct {
	mu    sync.Mutex
	reads map[content]*sharedRead
}

// content is a catalog as an image holds it.
type content struct {
	digest, folder string
	// namespace is the pod's. A tenant's pod may run the same image and serve something else.
	namespace string
	// catalogd says that it is served whole, and not as a registry server lists it.
	catalogd bool
}

type sharedRead struct {
	done     chan struct{}
	snapshot *catalog.Snapshot // nil if it failed
}

// read takes another cluster's snapshot of the content if that comes within
// half of the time left, so that a cluster which hangs costs no other its catalog.
func (s *Served) read(ctx context.Context, what content, own catalog.Source) (snapshot *catalog.Snapshot, err error) {
	if s == nil {
		return own.Snapshot(ctx)
	}
	s.mu.Lock()
	first, begun := s.reads[what]
	if !begun {
		if s.reads == nil {
			s.reads = map[content]*sharedRead{}
		}
		first = &sharedRead{done: make(chan struct{})}
		s.reads[what] = first
	}
	s.mu.Unlock()
	if !begun {
		defer close(first.done)
		first.snapshot, err = own.Snapshot(ctx)
		return first.snapshot, err
	}
	deadline, _ := ctx.Deadline()
	select {
	case <-first.done:
		if first.snapshot != nil {
			return first.snapshot, nil
		}
	case <-time.After(time.Until(deadline) / 2):
	}
	return own.Snapshot(ctx)
}

// catalogDigest returns that of the image which holds a pod's catalog, or "". Where
// OLM extracts the content, that is the image of the container that does so.
func catalogDigest(pod corev1.Pod) string {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	for _, name := range []string{"extract-content", "registry-server"} {
		if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == name }); i >= 0 {
			_, digest, _ := strings.Cut(statuses[i].ImageID, "@")
			return digest
		}
	}
	return ""
}
