package olmv0

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/inside"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// selectorCheck finds the upgrades that change a Deployment's selector. It reads
// each bundle's manifests once, and is safe for concurrent use.
type selectorCheck struct {
	objects *store.Store
	fetch   bool
	puller  catalog.Puller
	// known has the snapshots of every resolution. On a route, only an earlier one may still have a replaced bundle.
	known []*catalog.Snapshot

	mu   sync.Mutex
	read map[*catalog.Bundle]func() (inside.Deployments, error)
}

func newSelectorCheck(o *store.Store, fetch bool, puller catalog.Puller) *selectorCheck {
	return &selectorCheck{objects: o, fetch: fetch, puller: puller, read: map[*catalog.Bundle]func() (inside.Deployments, error){}}
}

// check takes a change that replaces a bundle.
func (c *selectorCheck) check(ctx context.Context, j *judgement, namespace string, catalogs []catalog.View, change resolver.Change) {
	snapshot, unread := upgrades.View(catalogs, change.Catalog).Snapshot, change.Replaces
	old, err := c.ofReplaced(ctx, namespace, snapshot, change)
	var next inside.Deployments
	if len(old) > 0 {
		unread = change.Bundle
		next, err = c.ofBundle(ctx, snapshot, change.Bundle)
	}
	switch changes := inside.ChangedSelectors(old, next); {
	case errors.Is(err, catalog.ErrNoManifests):
		j.lack(lackManifests, change.Bundle.Name())
	case err != nil:
		j.lack(lackReadableManifests, unread.Name()+" ("+redact.Message(err.Error())+")")
	case len(changes) > 0:
		names := make([]string, len(changes))
		for i, each := range changes {
			names[i] = each.Deployment
		}
		j.fail(finding.SelectorChanged, changes[0].String(),
			"once that CSV has failed, delete Deployment "+text.List(names, "and", 3)+", which OLM then creates with the new selector")
	}
}

// ofReplaced prefers the stored CSV, which may differ from the catalog's bundle of its name.
func (c *selectorCheck) ofReplaced(ctx context.Context, namespace string, snapshot *catalog.Snapshot, change resolver.Change) (inside.Deployments, error) {
	old := change.Replaces
	if csv := c.objects.In(namespace).CSVs[old.Name()].Object; csv != nil && len(deploymentsOf(csv)) > 0 {
		return selectorsOf(csv), nil
	}
	for _, holder := range append([]*catalog.Snapshot{snapshot}, c.known...) {
		if pkg := holder.Package(change.Bundle.Package()); pkg != nil && pkg.Bundle(old.Name()) != nil && (holder == snapshot || pkg.Bundle(old.Name()) == old) {
			return c.ofBundle(ctx, holder, pkg.Bundle(old.Name()))
		}
	}
	return c.ofBundle(ctx, snapshot, old)
}

// know notes the catalogs in which replaced bundles may be. It is called before any check.
func (c *selectorCheck) know(catalogs []catalog.View) {
	for _, view := range catalogs {
		if view.Usable() && !slices.Contains(c.known, view.Snapshot) {
			c.known = append(c.known, view.Snapshot)
		}
	}
}

func (c *selectorCheck) ofBundle(ctx context.Context, snapshot *catalog.Snapshot, b *catalog.Bundle) (inside.Deployments, error) {
	if !c.fetch && len(b.Manifests()) == 0 {
		return nil, catalog.ErrNoManifests
	}
	c.mu.Lock()
	read := c.read[b]
	if read == nil {
		read = sync.OnceValues(func() (inside.Deployments, error) {
			manifests, err := snapshot.Manifests(ctx, b, c.puller)
			if err != nil {
				return nil, err
			}
			return inside.Selectors(manifests)
		})
		c.read[b] = read
	}
	c.mu.Unlock()
	return read()
}

func deploymentsOf(csv *v1alpha1.ClusterServiceVersion) []v1alpha1.StrategyDeploymentSpec {
	return csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs
}

func selectorsOf(csv *v1alpha1.ClusterServiceVersion) inside.Deployments {
	deployments := inside.Deployments{}
	for _, d := range deploymentsOf(csv) {
		var selector inside.Selector
		if d.Spec.Selector != nil {
			selector.MatchLabels = d.Spec.Selector.MatchLabels
			for _, e := range d.Spec.Selector.MatchExpressions {
				selector.MatchExpressions = append(selector.MatchExpressions, inside.Expression{Key: e.Key, Operator: string(e.Operator), Values: e.Values})
			}
		}
		deployments[d.Name] = selector
	}
	return deployments
}
