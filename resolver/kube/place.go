package kube

import (
	"context"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// Placed returns the objects with each OperatorPolicy that names no namespace in the one that the head of its
// channel suggests, as its controller would have it. It does not modify them, and returns them if there is no such policy.
func (o *Objects) Placed(ctx context.Context, catalogs []catalog.View) *Objects {
	if !o.cluster.HasHomeless() {
		return o
	}
	placed := o.Clone()
	placed.cluster.Place(func(spec *v1alpha1.SubscriptionSpec) (string, bool) {
		view := upgrades.View(catalogs, catalog.ID{Namespace: spec.CatalogSourceNamespace, Name: spec.CatalogSource})
		head := headOf(view, spec.Package, spec.Channel)
		if head == nil {
			return "", false
		}
		simulate.Describe(ctx, []simulate.Choice{{Catalog: view, Bundle: head}}) // if that fails, it is not known
		if suggested := head.SuggestedNamespace(); suggested != "" {
			return suggested, text.ObjectName(suggested) == suggested
		}
		_, described := head.InstallModes()
		return "", described
	})
	return placed
}

// headOf takes "" for the default channel, and returns nil if there is no head.
func headOf(view catalog.View, pkg, channel string) *catalog.Bundle {
	if !view.Usable() || view.Snapshot.Package(pkg) == nil {
		return nil
	}
	c := view.Snapshot.Package(pkg).DefaultChannel()
	if channel != "" {
		c = view.Snapshot.Package(pkg).Channel(channel)
	}
	if c == nil {
		return nil
	}
	return c.Head()
}
