package cluster

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strings"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// event is a fact about an object. It is recorded when it becomes true.
type event struct {
	about           corev1.ObjectReference
	warning         bool
	reason, message string
}

// observation is an event that is true now.
type observation struct {
	event
	// known says that a status shows it already, so that a restart does not record it again.
	known bool
}

// eventLog records each event once for as long as it stays true.
type eventLog struct {
	record func(event)

	mu       sync.Mutex
	recorded map[string]map[event]bool // by namespace
}

// update takes all the observations of a namespace, and records the new ones.
func (l *eventLog) update(namespace string, all []observation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	current := map[event]bool{}
	for _, n := range all {
		if !n.known && !l.recorded[namespace][n.event] {
			l.record(n.event)
		}
		current[n.event] = true
	}
	l.recorded[namespace] = current
	if len(current) == 0 {
		delete(l.recorded, namespace)
	}
}

// recordIn returns a function that does not block.
func recordIn(recorder events.EventRecorder) func(event) {
	const longestNote = 1024
	return func(n event) {
		kind := corev1.EventTypeNormal
		if n.warning {
			kind = corev1.EventTypeWarning
		}
		// The recorder drops the note of an Event whose other fields it has lately seen, so the action tells notes apart.
		action := fmt.Sprintf("Report-%08x", crc32.ChecksumIEEE([]byte(n.message)))
		recorder.Eventf(&n.about, nil, kind, n.reason, action, "%s", text.Clip(text.Plain(n.message), longestNote))
	}
}

func referenceTo(object client.Object) corev1.ObjectReference {
	version, kind := object.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	return corev1.ObjectReference{APIVersion: version, Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID()}
}

// catalogEvents give the health and the content of the namespace's own catalogs.
func catalogEvents(n *namespaceState) (all []observation) {
	const shortDigest = 19
	for _, source := range n.objects.CatalogSources() {
		health := n.health[catalog.ID{Namespace: source.Namespace, Name: source.Name}]
		if source.Namespace != n.request.Namespace || health.Reason == catalog.ReasonLoading {
			continue
		}
		var parts []string
		if health.Reason != "" {
			parts = append(parts, string(health.Reason)+": "+health.Message)
		}
		if health.Digest != "" {
			parts = append(parts, "serving content "+health.Digest[:min(len(health.Digest), shortDigest)])
		}
		all = append(all, observation{event: event{referenceTo(source), health.State != cache.StateReady, "Catalog" + string(health.State), strings.Join(parts, "; ")}})
	}
	return all
}

func verdictEvent(s *v1alpha1.Subscription, v resolver.Verdict) event {
	return event{about: referenceTo(s), reason: cmp.Or(string(v.Reason), string(v.Outcome)), message: v.Message}
}

// statusEvents give each subscription's verdict, or the failure of its plan. One whose status says so already is known.
func statusEvents(n *namespaceState, resolution kube.Resolution, out *kube.Output) (all []observation) {
	for i, before := range n.objects.Subscriptions(n.request.Namespace) {
		verdict, _ := resolution.Result.Verdict(before.Name)
		if n.health[verdict.Awaiting].Reason == catalog.ReasonLoading {
			continue
		}
		status, e := &out.Subscriptions[i].Status, verdictEvent(before, verdict)
		if failure := status.GetCondition(v1alpha1.SubscriptionResolutionFailed); failure.Status == corev1.ConditionTrue {
			e.warning, e.message = true, failure.Message
			if verdict.Reason == "" || verdict.Reason == resolver.ReasonUpgradeInProgress || status.GetCondition(kube.ConditionUpgradeHeld).Status == corev1.ConditionTrue {
				e.reason = string(failure.Type) // the verdict is not what failed
			}
		}
		if failure := status.GetCondition(v1alpha1.SubscriptionInstallPlanFailed); failure.Status == corev1.ConditionTrue {
			e.warning, e.reason, e.message = true, failure.Reason, failure.Message
		}
		all = append(all, observation{e, equality.Semantic.DeepEqual(&before.Status, status)})
	}
	return all
}
