package olmv1

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// migration says what stands between a subscription and OLM v1, beyond what any extension could meet.
func (in *inspector) migration(ctx context.Context, a Answer, m *move) (findings []finding.Finding) {
	add := func(severity resolver.Severity, code finding.Code, message, next string) {
		findings = append(findings, finding.Finding{Code: code, Severity: severity, Message: message, Next: next})
	}
	if requirers := m.requirers(ctx); len(requirers) > 0 {
		add(resolver.SeverityError, finding.RequiredOnV0,
			fmt.Sprintf("%s is required by %s, so OLM v0 would install it again", a.Package, text.List(requirers, "and", 3)),
			"leave it on OLM v0 for as long as what requires it is there")
	}
	if len(m.alsoIn) > 0 {
		add(resolver.SeverityError, finding.InstalledTwice,
			fmt.Sprintf("%s is also in %s, and OLM v1 installs an operator once for the whole cluster", a.Package, text.List(m.alsoIn, "and", 3)),
			"remove it from all namespaces but one")
	}
	for _, group := range store.ByName(in.objects.In(a.Namespace).Groups) {
		targets, selector := group.Spec.TargetNamespaces, group.Spec.Selector
		if len(targets) > 0 && !slices.Contains(targets, "") || len(targets) == 0 && selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 {
			add(resolver.SeverityWarning, finding.WidensScope,
				fmt.Sprintf("OperatorGroup %q limits it to some namespaces; on OLM v1 it would watch all, with permissions to match", group.Name),
				"make sure that it may act on the whole cluster")
			break
		}
	}
	if v0, v1 := in.endings(ctx, a, m); v0 != nil && v1 != nil && v0.Name() != v1.Name() {
		add(resolver.SeverityWarning, finding.DiffersOnV1,
			fmt.Sprintf("its upgrades end with %s on OLM v0, and with %s on OLM v1", text.Bundle(v0), text.Bundle(v1)),
			"if you do not want that, give the extension a version range")
	}
	if spec := m.subscription.Spec; spec != nil && spec.Config != nil && !equality.Semantic.DeepEqual(*spec.Config, v1alpha1.SubscriptionConfig{}) {
		add(resolver.SeverityWarning, finding.NotCarriedOver, "the extension has nothing of the Subscription's spec.config",
			"make sure that the operator runs without those settings")
	}
	if m.source.ID.Name != "" && (m.source.Image == "" || len(m.source.Secrets) > 0) {
		add(resolver.SeverityNote, finding.NotCarriedOver,
			fmt.Sprintf("a ClusterCatalog is an image, pulled with the cluster's own credentials, and CatalogSource %s is not just that", m.source.ID),
			"publish the catalog as an image that the cluster's global pull secret can read")
		findings[len(findings)-1].Cause = m.sourceReference()
	}
	return findings
}

func (m *move) sourceReference() finding.Reference {
	return finding.Reference{Kind: v1alpha1.CatalogSourceKind, Namespace: m.spec.Catalog.Namespace, Name: m.spec.Catalog.Name}
}

// blameSource puts findings about the catalog in terms of the CatalogSource, since the ClusterCatalog does not exist yet.
func (m *move) blameSource(findings []finding.Finding) []finding.Finding {
	for i := range findings {
		switch f := &findings[i]; resolver.Reason(f.Code) {
		case resolver.ReasonCatalogNotFound:
			*f = errorFinding(f.Code, "its catalog, "+m.spec.Catalog.String()+", is not visible", "supply that catalog, or correct spec.source and spec.sourceNamespace")
			fallthrough
		case resolver.ReasonCatalogUnavailable:
			f.Cause = m.sourceReference()
		}
	}
	return findings
}

// requirers names the other bundles that need the subscription's: for each package, the first that is installed or that OLM v0 is to install.
func (m *move) requirers(ctx context.Context) (names []string) {
	var own, others []*catalog.Bundle
	if m.csv != nil {
		own = append(own, m.csv)
	}
	for _, installed := range m.resolution.Request.Installed {
		if !slices.Contains(m.handsOver(), installed.Bundle.Name()) {
			others = append(others, installed.Bundle)
		}
	}
	for _, change := range slices.Concat(m.resolution.Steps...) {
		if change.Bundle.Package() == m.spec.Package {
			own = append(own, change.Bundle)
		} else {
			others = append(others, change.Bundle)
		}
	}
	named := map[string]bool{}
	for _, other := range others {
		needs := func(r *catalog.Requirement) bool { return slices.ContainsFunc(own, r.MetBy) && !r.MetBy(other) }
		if operator := cmp.Or(other.Package(), other.Name()); !named[operator] && other.CheckRules(ctx) == nil && slices.ContainsFunc(other.Requirements(), needs) {
			names, named[operator] = append(names, text.Bundle(other)), true
		}
	}
	return names
}

// endings returns where each OLM's upgrades end, with every approval given. Either is nil if there is no telling.
func (in *inspector) endings(ctx context.Context, a Answer, m *move) (v0, v1 *catalog.Bundle) {
	if final := m.resolution.Final; final != nil {
		v, _ := final.Verdict(m.spec.Name)
		v0 = v.Bundle
	}
	if !m.manual() {
		return v0, a.Path.Final.Bundle
	}
	unpinned := a.Extension
	unpinned.Version = m.spec.VersionRange
	if path, err := extension.UpgradePath(ctx, in.request, unpinned); err == nil {
		v1 = path.Final.Bundle
	}
	return v0, v1
}

// installedTwice reports whether two extensions would replace subscriptions to one package, which has a finding of its own.
func (c *stepChecks) installedTwice(a, b string) bool {
	return c.moves[a] != nil && c.moves[b] != nil && c.moves[a].spec.Package == c.moves[b].spec.Package && len(c.moves[a].alsoIn) > 0
}
