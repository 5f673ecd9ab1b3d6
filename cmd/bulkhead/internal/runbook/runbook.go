// Package runbook has the formats of the command route.
package runbook

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/clusters"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// Runbook is what every format draws on.
type Runbook struct {
	clusters []cluster
	// versions are those of all the clusters, in order.
	versions []string
	findings []finding.Finding
	options  report.Options
	// approvals counts those of the routes, and fewest those of minimal ones.
	approvals, fewest int
}

// cluster is one cluster's route, with what was read for it.
type cluster struct {
	*check.Route
	input *clusters.Cluster
}

// New takes the routes of a fleet, and words their findings in terms of flags.
func New(ctx context.Context, fleet *clusters.Fleet, routes []*check.Route) (*Runbook, error) {
	b := &Runbook{options: fleet.ReportOptions()}
	for i, r := range routes {
		fewest, err := r.FewestApprovals(ctx)
		if err != nil {
			return nil, err
		}
		b.clusters, b.findings = append(b.clusters, cluster{r, fleet.Clusters[i]}), append(b.findings, r.Findings...)
		b.versions, b.approvals, b.fewest = append(b.versions, r.Versions...), b.approvals+r.Approvals(), b.fewest+fewest
	}
	slices.SortFunc(b.versions, platform.Compare)
	b.versions = slices.Compact(b.versions)
	fleet.Word(b.findings)
	return b, nil
}

// Findings returns those of every cluster.
func (b *Runbook) Findings() []finding.Finding { return b.findings }

// Complete reports whether the runbook can be carried out as it stands.
func (b *Runbook) Complete() bool { return !slices.ContainsFunc(b.findings, finding.Finding.IsGap) }

// reach is the last version on which every operator of every cluster can be up to date, or "".
func (b *Runbook) reach() string {
	reached := len(b.versions) - 1
	for _, c := range b.clusters {
		for _, r := range c.Routes {
			if len(r.Stops) > 0 {
				reached = min(reached, slices.Index(b.versions, r.Reach))
			}
		}
	}
	if reached < 0 {
		return ""
	}
	return b.versions[reached]
}

// edit is a change to one object.
type edit struct {
	// file is the manifest that declares the object, if one does.
	file catalog.Position
	// words say what to change there.
	words string
	// kubectl has the arguments of the command that changes it in the cluster.
	kubectl []string
}

// editOf returns the edit that sets a field. The resources are qualified because other products have a Subscription too.
func (c cluster) editOf(object finding.Reference, value any, field ...string) edit {
	written, _ := json.Marshal(value)
	for _, name := range slices.Backward(field) {
		value = map[string]any{name: value}
	}
	patch, _ := json.Marshal(value)
	resource := map[string]string{
		v1alpha1.SubscriptionKind: "sub.operators.coreos.com", v1alpha1.CatalogSourceKind: "catalogsource.operators.coreos.com",
		"ClusterExtension": "clusterextension", "ClusterCatalog": "clustercatalog",
	}[object.Kind]
	e := edit{words: "set " + strings.Join(field, ".") + " to " + string(written)}
	if object.Namespace != "" {
		e.kubectl = []string{"-n", object.Namespace}
	}
	e.kubectl = append(e.kubectl, "patch", resource+"/"+object.Name, "--type", "merge", "-p", string(patch))
	if at, declared := c.input.Objects.Manifest(object); declared {
		e.file = at
	}
	return e
}

func (c cluster) switchEdit(r *route.Route, s route.Switch) edit {
	if r.Extension != "" {
		return c.editOf(finding.Reference{Kind: "ClusterExtension", Name: r.Extension}, []string{s.Channel.Name()}, "spec", "source", "catalog", "channels")
	}
	return c.editOf(finding.Reference{Kind: v1alpha1.SubscriptionKind, Namespace: r.Namespace, Name: s.Subscription}, s.Channel.Name(), "spec", "channel")
}

// pinEdit is the approval of an extension's step.
func (c cluster) pinEdit(r *route.Route, step resolver.Change) edit {
	version, _ := step.Bundle.Version()
	return c.editOf(finding.Reference{Kind: "ClusterExtension", Name: r.Extension}, extension.Pin(version), "spec", "source", "catalog", "version")
}

func (c cluster) imageEdit(id catalog.ID, image string) edit {
	if id.Namespace == "" {
		return c.editOf(finding.Reference{Kind: "ClusterCatalog", Name: id.Name}, image, "spec", "source", "image", "ref")
	}
	return c.editOf(finding.Reference{Kind: v1alpha1.CatalogSourceKind, Namespace: id.Namespace, Name: id.Name}, image, "spec", "image")
}

// operator names a route's subscription, or its extension.
func operator(r *route.Route, subscription string) string {
	return finding.Subject{Namespace: r.Namespace, Subscription: subscription, Extension: r.Extension}.String()
}
