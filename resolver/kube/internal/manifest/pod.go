package manifest

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// readPod keeps what says why a pod does not run. That only adds detail to a
// finding, so a fault in it is not reported.
func (s *Set) readPod(d *decoder, from origin) {
	var status struct {
		Phase          corev1.PodPhase          `json:"phase"`
		Conditions     []corev1.PodCondition    `json:"conditions"`
		Containers     []corev1.ContainerStatus `json:"containerStatuses"`
		InitContainers []corev1.ContainerStatus `json:"initContainerStatuses"`
	}
	metadata := s.metadata(d, true, from)
	decodeMember(d, "status", &status)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: metadata.Namespace, Name: metadata.Name, Labels: metadata.Labels},
		Status: corev1.PodStatus{
			Phase: status.Phase, Conditions: status.Conditions,
			ContainerStatuses: trimContainers(status.Containers), InitContainerStatuses: trimContainers(status.InitContainers),
		},
	}
	s.met++
	from.method = asStored
	s.changes = append(s.changes, change{
		ref: finding.Reference{Kind: store.PodKind, Namespace: pod.Namespace, Name: pod.Name}, object: pod, at: d.position(from), from: from,
	})
}

func trimContainers(containers []corev1.ContainerStatus) []corev1.ContainerStatus {
	for i, c := range containers {
		containers[i] = corev1.ContainerStatus{
			Name: c.Name, Image: c.Image, State: c.State, LastTerminationState: c.LastTerminationState, Ready: c.Ready, RestartCount: c.RestartCount,
		}
	}
	return containers
}
