package output

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// CatalogSourceStatus returns a copy of a CatalogSource's status, with the
// connection state, reason and message that its spec and health call for. The
// state is READY, also if degraded; CONNECTING on a first load; or
// TRANSIENT_FAILURE. Its time becomes now only if it changes.
func CatalogSourceStatus(current v1alpha1.CatalogSourceStatus, spec store.CatalogSpec, health cache.Health, now time.Time) v1alpha1.CatalogSourceStatus {
	state, reason, message := "READY", health.Reason, health.Message
	switch {
	case health.State != cache.StateFailed:
	case spec.Err != nil:
		state, reason, message = "TRANSIENT_FAILURE", catalog.ReasonOf(spec.Err), spec.Err.Error()
	case reason == catalog.ReasonLoading:
		state = "CONNECTING"
	default:
		state = "TRANSIENT_FAILURE"
	}
	if spec.Warning != nil && reason == "" {
		reason, message = catalog.ReasonOf(spec.Warning), spec.Warning.Error()
	} else if spec.Warning != nil {
		message += "; " + spec.Warning.Error()
	}
	status := *current.DeepCopy()
	status.Reason, status.Message = v1alpha1.ConditionReason(reason), text.Status(message)
	if status.GRPCConnectionState == nil {
		status.GRPCConnectionState = new(v1alpha1.GRPCConnectionState)
	}
	if connection := status.GRPCConnectionState; connection.LastObservedState != state {
		connection.LastObservedState, connection.LastConnectTime = state, timestamp(now)
	}
	return status
}

// ConditionUsable is a CatalogSource's condition where OLM writes the rest of its status.
const ConditionUsable = "Usable"

// CatalogSourceConditions returns a CatalogSource's conditions, with the ConditionUsable that its spec, health
// and snapshot call for. A first load changes nothing, so that a restart raises no alarm.
func CatalogSourceConditions(source *v1alpha1.CatalogSource, spec store.CatalogSpec, health cache.Health, snapshot *catalog.Snapshot, now time.Time) []metav1.Condition {
	status := CatalogSourceStatus(source.Status, spec, health, now)
	if status.Reason == v1alpha1.ConditionReason(catalog.ReasonLoading) {
		return status.Conditions
	}
	usable := metav1.Condition{
		Type: ConditionUsable, Status: metav1.ConditionTrue, Reason: cmp.Or(string(status.Reason), string(cache.StateReady)),
		Message: status.Message, ObservedGeneration: source.Generation, LastTransitionTime: timestamp(now),
	}
	if health.State == cache.StateFailed || snapshot != nil && barren(snapshot) {
		usable.Status = metav1.ConditionFalse
	}
	meta.SetStatusCondition(&status.Conditions, usable)
	return status.Conditions
}

// assessedCatalog is a request's view of a catalog, so that statuses agree with verdicts.
type assessedCatalog struct {
	id       catalog.ID
	snapshot *catalog.Snapshot
	fault    catalog.Reason // empty if it is healthy
}

// assessCatalogs returns them by ID.
func assessCatalogs(views []catalog.View) (assessed []assessedCatalog) {
	for _, view := range views {
		c := assessedCatalog{id: view.ID, snapshot: view.Snapshot, fault: catalog.ReasonOf(view.Err)}
		if c.fault == "" && barren(view.Snapshot) {
			c.fault = catalog.ReasonInvalidContent
		}
		assessed = append(assessed, c)
	}
	slices.SortFunc(assessed, func(a, b assessedCatalog) int { return a.id.Compare(b.id) })
	return assessed
}

func (r *report) setCatalogHealth(s *v1alpha1.Subscription, v resolver.Verdict, catalogs []assessedCatalog) {
	var own catalog.ID
	if s.Spec != nil {
		own = catalog.ID{Namespace: s.Spec.CatalogSourceNamespace, Name: s.Spec.CatalogSource}
	}
	var faults []string
	if v.Reason == resolver.ReasonCatalogNotFound {
		faults = append(faults, fmt.Sprintf("%s (%s)", own, v.Reason))
	}
	var entries []v1alpha1.SubscriptionCatalogHealth
	allHealthy := true
	for _, c := range catalogs {
		if c.fault == "" && c.id == own && s.Spec != nil && spoils(c.snapshot, s.Spec.Package) {
			c.fault = catalog.ReasonInvalidContent
		}
		entry := r.healthEntry(s.Status.CatalogHealth, c.id, c.fault)
		entries, allHealthy = append(entries, entry), allHealthy && entry.Healthy
		relevant := c.id == own || c.id == v.Awaiting || slices.Contains(v.Provisional, c.id)
		if !entry.Healthy && (relevant || !r.options.RelevantCatalogsOnly) {
			faults = append(faults, fmt.Sprintf("%s (%s)", c.id, c.fault))
		}
	}
	// What OLM wrote in another order, or in other words, is left if it says the same.
	recorded := s.Status.CatalogHealth
	if len(entries) != len(recorded) || slices.ContainsFunc(entries, func(e v1alpha1.SubscriptionCatalogHealth) bool { return !slices.Contains(recorded, e) }) {
		s.Status.CatalogHealth = entries
	}
	value, reason, message := corev1.ConditionFalse, v1alpha1.AllCatalogSourcesHealthy, "every visible catalog is healthy"
	switch {
	case entries == nil:
		value, reason, message = corev1.ConditionTrue, v1alpha1.NoCatalogSourcesFound, "no catalog is visible from this namespace"
	case faults != nil:
		value, reason, message = corev1.ConditionTrue, v1alpha1.UnhealthyCatalogSourceFound, "unhealthy: "+strings.Join(faults, ", ")
	case allHealthy && s.Status.GetCondition(v1alpha1.SubscriptionCatalogSourcesUnhealthy).Status == corev1.ConditionFalse:
		return
	case r.options.RelevantCatalogsOnly:
		message = "every catalog that matters to this subscription is healthy"
	}
	r.setCondition(&s.Status, v1alpha1.SubscriptionCatalogSourcesUnhealthy, value, reason, message)
}

// healthEntry keeps a catalog's earlier entry if that is still true, or if the
// same catalog is being loaded again, as after a restart.
func (r *report) healthEntry(earlier []v1alpha1.SubscriptionCatalogHealth, id catalog.ID, fault catalog.Reason) v1alpha1.SubscriptionCatalogHealth {
	ref := reference(v1alpha1.CatalogSourceKind, id.Namespace, id.Name)
	if source := r.objects.In(id.Namespace).CatalogSources[id.Name].Object; source != nil {
		ref.UID = source.UID
	}
	for _, e := range earlier {
		was := e.CatalogSourceRef
		same := was != nil && e.LastUpdated != nil && was.Namespace == ref.Namespace && was.Name == ref.Name && was.UID == ref.UID
		if same && (e.Healthy == (fault == "") || fault == catalog.ReasonLoading) {
			return e
		}
	}
	return v1alpha1.SubscriptionCatalogHealth{CatalogSourceRef: ref, Healthy: fault == "", LastUpdated: r.now.DeepCopy()}
}

// barren reports whether a catalog's problems leave it with no usable channel.
func barren(s *catalog.Snapshot) bool {
	return slices.ContainsFunc(s.Problems(), harmful) && !slices.ContainsFunc(s.Packages(), func(p *catalog.Package) bool {
		return slices.ContainsFunc(p.Channels(), func(c *catalog.Channel) bool {
			return slices.ContainsFunc(c.Order(), func(b *catalog.Bundle) bool { return b.Err() == nil })
		})
	})
}

func spoils(s *catalog.Snapshot, pkg string) bool {
	problems := s.Problems()
	first := sort.Search(len(problems), func(i int) bool { return problems[i].Package >= pkg })
	end := sort.Search(len(problems), func(i int) bool { return problems[i].Package > pkg })
	return slices.ContainsFunc(problems[first:end], harmful)
}

func harmful(p catalog.Problem) bool { return !p.Harmless }
