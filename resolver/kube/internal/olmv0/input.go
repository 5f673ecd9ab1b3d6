package olmv0

import (
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// input says what the objects cover. A kind of which there is none may just have been left out.
type input struct {
	unlisted []string
	// onlyManifests says that nothing in it came from a cluster.
	onlyManifests bool
	// omitsGroups says that it is files, with no OperatorGroup in any namespace.
	omitsGroups                  bool
	hasClusterCatalogs, hasPlans bool
}

func inputOf(o *store.Store, unlisted []string) input {
	in := input{unlisted: unlisted}
	var hasGroups, hasState, hasFiles, isLive bool
	note := func(uid bool, at catalog.Position) {
		filed := at != catalog.Position{}
		hasState, hasFiles, isLive = hasState || uid, hasFiles || filed, isLive || uid && !filed
	}
	for _, name := range o.AllNamespaces() {
		ns := o.In(name)
		for _, s := range ns.Subscriptions {
			note(s.Object.UID != "", s.Position)
			hasState = hasState || wasResolved(s)
		}
		for _, source := range ns.CatalogSources {
			note(source.Object.UID != "", source.Position)
		}
		for _, crd := range ns.CRDs {
			hasState = hasState || len(crd.Object.Status.StoredVersions) > 0
		}
		in.hasClusterCatalogs = in.hasClusterCatalogs || fromCluster(ns.CatalogSources)
		in.hasPlans, hasGroups = in.hasPlans || len(ns.Plans) > 0, hasGroups || ns.HasHadGroup()
		hasState = hasState || len(ns.CSVs)+len(ns.Plans) > 0 || fromCluster(ns.Groups)
	}
	in.onlyManifests, in.omitsGroups = hasFiles && !hasState, hasFiles && !isLive && !hasGroups
	return in
}

func (in input) listed(kind string) bool { return !slices.Contains(in.unlisted, kind) }

// provesNoGroup reports whether a namespace for which the input has no OperatorGroup really lacks one.
// Where the input has none at all, it takes a stored Subscription on which OLM has never acted.
func (in input) provesNoGroup(ns *store.Namespace) bool {
	if listed := in.listed(operatorsv1.OperatorGroupKind); !listed || !in.omitsGroups {
		return listed
	}
	for _, s := range ns.Subscriptions {
		if wasResolved(s) {
			return false
		}
	}
	return fromCluster(ns.Subscriptions) && len(ns.CSVs) == 0
}

func wasResolved(s store.Entry[v1alpha1.Subscription]) bool {
	return s.Object.Status.CurrentCSV != "" || s.Object.Status.InstalledCSV != ""
}

// fromCluster reports whether any of the objects came from a cluster, and not from a manifest.
func fromCluster[T any, P store.Pointer[T]](objects store.Entries[T]) bool {
	for _, e := range objects {
		if P(e.Object).GetUID() != "" {
			return true
		}
	}
	return false
}
