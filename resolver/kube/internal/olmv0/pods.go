package olmv0

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// PodQuery selects the pods of one Deployment.
type PodQuery struct {
	Namespace     string
	LabelSelector string
}

// PodQueries is [kube.Objects.PodQueries].
func PodQueries(o *store.Store) (queries []PodQuery) {
	for _, namespace := range o.AllNamespaces() {
		for _, csv := range store.ByName(o.In(namespace).CSVs) {
			if csv.Status.Phase != v1alpha1.CSVPhaseFailed && !isInstalling(csv) {
				continue
			}
			for _, d := range deploymentsOf(csv) {
				if selector := podSelector(d); selector != nil && !slices.Contains(queries, PodQuery{namespace, selector.String()}) {
					queries = append(queries, PodQuery{namespace, selector.String()})
				}
			}
		}
	}
	return queries
}

// podSelector returns nil for a selector that is malformed, or would match every pod.
func podSelector(d v1alpha1.StrategyDeploymentSpec) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector)
	if err != nil || selector.String() == "" {
		return nil
	}
	return selector
}

// podFault is why one of a CSV's pods does not run. It leaves out the pod's name, which changes.
type podFault struct {
	why  string
	next nextStep
}

// podFaultOf returns the first fault among the CSV's pods, or the zero podFault.
func (in *inspection) podFaultOf(csv *v1alpha1.ClusterServiceVersion) podFault {
	for _, d := range deploymentsOf(csv) {
		selector := podSelector(d)
		for _, pod := range store.ByName(in.ns.Pods) {
			if selector == nil || !selector.Matches(labels.Set(pod.Labels)) {
				continue
			}
			if fault := in.diagnosePod(d.Name, pod); fault.why != "" {
				return fault
			}
		}
	}
	return podFault{}
}

func (in *inspection) diagnosePod(deployment string, pod *corev1.Pod) podFault {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return podFault{
				quote("the pod of Deployment "+deployment+" has no node", c.Reason, c.Message),
				advice("make room for it on a node, or give it another nodeSelector, tolerations or resources in the Subscription's spec.config"),
			}
		}
	}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if c.State.Waiting == nil || c.State.Waiting.Reason == "PodInitializing" {
			continue
		}
		reason := c.State.Waiting.Reason
		fault := podFault{why: "container " + c.Name + " of Deployment " + deployment + " waits (" + reason + "), with image " + c.Image}
		switch last := c.LastTerminationState.Terminated; {
		case slices.Contains([]string{"ImagePullBackOff", "ErrImagePull", "ErrImageNeverPull", "InvalidImageName"}, reason):
			fault.next = advice("make image " + c.Image + " available: mirror it, or supply its pull secret; if it is gone, it takes a release that names another")
		case last != nil && last.Reason == "OOMKilled":
			fault.why += ", after running out of memory (OOMKilled)"
			fault.next = advice("raise its memory limit, in the Subscription's spec.config.resources")
		case reason == "CrashLoopBackOff":
			fault.next = kubectl("read the log of its last run", in.namespace, "logs", pod.Name, "--container="+c.Name, "--previous")
		default:
			fault.next = kubectl("read the events of its pod", in.namespace, "describe pod", pod.Name)
			if c.State.Waiting.Message != "" {
				fault.why += ": " + text.Fold(c.State.Waiting.Message)
			}
		}
		return fault
	}
	return podFault{}
}

// lookAtPods is the step for a CSV that waits for pods in which no fault shows, or which are not in the input.
func (in *inspection) lookAtPods(csv *v1alpha1.ClusterServiceVersion) nextStep {
	for _, d := range deploymentsOf(csv) {
		if selector := podSelector(d); selector != nil && validName(in.namespace) {
			step := advice("find out why the pods of Deployment " + d.Name + " are not ready")
			step.action.Kubectl = []string{"-n", in.namespace, "describe pods", "--selector=" + selector.String()}
			return step
		}
	}
	return advice("find out why the pods of its Deployments are not ready")
}
