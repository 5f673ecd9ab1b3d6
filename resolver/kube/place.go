package kube

import (
	"context"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// Placed returns the objects with each OperatorPolicy that names no namespace in the one that the head of its
// channel suggests, as its controller would have it. It does not modify them, and returns them if there is no such policy.
func (o *Objects) Placed(ctx context.Context, catalogs []catalog.View) *Objects {
	homeless := o.cluster.Homeless()
	if homeless == nil {
		return o
	}
	placed := o.Clone()
	for _, s := range homeless {
		view := upgrades.View(catalogs, catalog.ID{Namespace: s.Spec.CatalogSourceNamespace, Name: s.Spec.CatalogSource})
		head := headOf(view, s.Spec.Package, s.Spec.Channel)
		if head == nil {
			continue
		}
		simulate.Describe(ctx, []simulate.Choice{{Catalog: view, Bundle: head}}) // if that fails, the note of a guess stays
		suggested := head.SuggestedNamespace()
		if _, described := head.InstallModes(); suggested == "" && described || suggested != "" && text.ObjectName(suggested) == suggested {
			placed.cluster.Place(s.Name, suggested)
		}
	}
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
	if c == nil || len(c.Order()) == 0 {
		return nil
	}
	return c.Order()[0]
}
