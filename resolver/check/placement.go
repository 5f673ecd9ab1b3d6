package check

import (
	"context"
	"fmt"
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/forest"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// placement is where an install goes, and what it is taken from.
type placement struct {
	Install
	offer     offer
	namespace string
	// present has the Subscriptions that it moves, in place of making one.
	present []*v1alpha1.Subscription
	// group is set if the namespace is one that was made up for it.
	group *operatorsv1.OperatorGroup
	// brings has its bundle and then its dependencies, if the namespace was ours to choose.
	brings []simulate.Choice
}

// place finds a namespace for each of the proposal's installs.
func place(ctx context.Context, c Cluster, options Options) ([]placement, error) {
	installs := options.Proposal.Install
	placements, sharing, bringer := make([]placement, len(installs)), forest.New(len(installs)), map[string]int{}
	for n, i := range installs {
		if slices.ContainsFunc(installs[:n], func(other Install) bool { return other.Package == i.Package && other != i }) {
			return nil, fmt.Errorf("%s is to be installed in two ways, but a cluster can follow only one: ask about each apart", i.Package)
		}
		var err error
		if placements[n], err = i.inUsualPlace(ctx, c, options); err != nil {
			return nil, err
		}
		for _, choice := range placements[n].brings {
			if other, brought := bringer[choice.Bundle.Package()]; brought {
				sharing.Union(other, n)
			}
			bringer[choice.Bundle.Package()] = n
		}
	}
	for _, set := range sharing.Sets() {
		var together []simulate.Choice
		for _, n := range set {
			together = append(together, placements[n].brings...)
		}
		for _, n := range set {
			placements[n].suit(placements[set[0]].Package, together)
		}
	}
	return placements, nil
}

// inUsualPlace puts an install in the namespace that was asked about, or else in the one for operators that watch all.
func (i Install) inUsualPlace(ctx context.Context, c Cluster, options Options) (p placement, err error) {
	p = placement{Install: i, namespace: "operators"}
	switch {
	case len(options.Namespaces) > 0:
		p.namespace = options.Namespaces[0]
	case c.OpenShiftVersion != "" || c.isGlobal(openShiftGlobal):
		p.namespace = "openshift-operators"
	}
	sought := []string{p.namespace}
	if len(options.Namespaces) == 0 && i.Version == "" {
		sought = c.Objects.Namespaces()
	}
	p.present = subscriptionsTo(i.Package, c.Objects, sought...)
	if err := i.validate(); err != nil || p.present != nil {
		return p, err
	}
	views := c.Objects.Request(p.namespace, c.Catalogs, c.GlobalNamespaces...).Catalogs
	if p.offer, err = i.source(views, p.namespace); err != nil || len(options.Namespaces) > 0 || p.offer.Bundle == nil {
		return p, err
	}
	// This has a budget of its own, so that one hard package does not spend that of the namespace that it would share.
	alone, err := resolver.Resolve(ctx, resolver.Request{Namespace: p.namespace, Catalogs: views, Budget: options.policy().Budget, Subscriptions: []resolver.Subscription{{
		Name: i.Package, Catalog: p.offer.Catalog.ID, Package: i.Package, Channel: p.offer.channel, StartingCSV: p.offer.Bundle.Name(),
	}}})
	if err != nil {
		return p, err
	}
	p.brings = []simulate.Choice{p.offer.Choice}
	for _, change := range alone.Changes {
		p.brings = append(p.brings, simulate.Choice{Catalog: upgrades.View(views, change.Catalog), Bundle: change.Bundle})
	}
	simulate.Describe(ctx, p.brings) // modes that stay unknown are reported as such
	return p, nil
}

// suit gives the placement a group for all that is brought together with it, named after the leader.
// If there is none, it takes one for what it brings itself or, failing that, for its own bundle.
func (p *placement) suit(leader string, together []simulate.Choice) {
	if p.brings == nil {
		return
	}
	name, modes := leader, sharedModes(together)
	if len(modes) == 0 {
		name, modes = p.Package, sharedModes(p.brings)
	}
	if len(modes) == 0 {
		modes = sharedModes(p.brings[:1])
	}
	if p.group = groupFor(name, modes); p.group != nil {
		p.namespace = p.group.Namespace
	}
}

// sharedModes returns the install modes that none of the bundles is known to lack.
func sharedModes(choices []simulate.Choice) []catalog.InstallMode {
	all := []catalog.InstallMode{
		catalog.InstallModeAllNamespaces, catalog.InstallModeOwnNamespace, catalog.InstallModeSingleNamespace, catalog.InstallModeMultiNamespace,
	}
	return slices.DeleteFunc(all, func(mode catalog.InstallMode) bool {
		return slices.ContainsFunc(choices, func(c simulate.Choice) bool {
			modes, known := c.Bundle.InstallModes()
			return known && !slices.Contains(modes, mode)
		})
	})
}

// groupFor returns an OperatorGroup in a namespace of the package's own, or nil if the modes let it watch all namespaces, or none.
func groupFor(pkg string, modes []catalog.InstallMode) *operatorsv1.OperatorGroup {
	name := text.ObjectName(pkg)
	group := &operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name}}
	switch {
	case slices.Contains(modes, catalog.InstallModeAllNamespaces):
		return nil
	case slices.Contains(modes, catalog.InstallModeOwnNamespace):
		group.Spec.TargetNamespaces = []string{name}
	case slices.Contains(modes, catalog.InstallModeSingleNamespace):
		group.Spec.TargetNamespaces = []string{name + "-target"}
	case slices.Contains(modes, catalog.InstallModeMultiNamespace):
		group.Spec.TargetNamespaces = []string{name + "-target-1", name + "-target-2"}
	default:
		return nil
	}
	return group
}
