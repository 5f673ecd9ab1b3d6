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

// notice is something that holds of an object. It becomes an Event when it starts to hold.
type notice struct {
	about           corev1.ObjectReference
	warning         bool
	reason, message string
}

// news is a notice, and whether users know it already, as they do of most after a restart.
type news struct {
	notice
	known bool
}

// herald records each notice once for as long as it holds.
type herald struct {
	record func(notice)

	mu   sync.Mutex
	said map[string]map[notice]bool // by namespace
}

// announce is given all that holds in a namespace now.
func (h *herald) announce(namespace string, all []news) {
	h.mu.Lock()
	defer h.mu.Unlock()
	holding := map[notice]bool{}
	for _, n := range all {
		if !n.known && !h.said[namespace][n.notice] {
			h.record(n.notice)
		}
		holding[n.notice] = true
	}
	h.said[namespace] = holding
	if len(holding) == 0 {
		delete(h.said, namespace)
	}
}

// recordIn returns a function that does not block.
func recordIn(recorder events.EventRecorder) func(notice) {
	const longestNote = 1024
	return func(n notice) {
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

// catalogNotices give the health and the content of the namespace's own catalogs.
func catalogNotices(n *namespaceState) (all []news) {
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
		all = append(all, news{notice: notice{referenceTo(source), health.State != cache.StateReady, "Catalog" + string(health.State), strings.Join(parts, "; ")}})
	}
	return all
}

func verdictNotice(s *v1alpha1.Subscription, v resolver.Verdict) notice {
	return notice{about: referenceTo(s), reason: cmp.Or(string(v.Reason), string(v.Outcome)), message: v.Message}
}

// statusNotices give each subscription's verdict, or the failure of its plan. One whose status says so already is known.
func statusNotices(n *namespaceState, resolution kube.Resolution, out *kube.Output) (all []news) {
	for i, before := range n.objects.Subscriptions(n.request.Namespace) {
		verdict, _ := resolution.Result.Verdict(before.Name)
		if n.health[verdict.Awaiting].Reason == catalog.ReasonLoading {
			continue
		}
		status, said := &out.Subscriptions[i].Status, verdictNotice(before, verdict)
		said.warning = resolutionFailed(status)
		if failure := status.GetCondition(v1alpha1.SubscriptionInstallPlanFailed); failure.Status == corev1.ConditionTrue {
			said.warning, said.reason, said.message = true, failure.Reason, failure.Message
		}
		all = append(all, news{said, equality.Semantic.DeepEqual(&before.Status, status)})
	}
	return all
}
