package kube

import (
	"context"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/olmv0"
)

type (
	// Finding is what [Objects.Findings] returns.
	Finding = finding.Finding
	// Resolution is a namespace's Request and, if they are known, its Result and Explanations.
	Resolution = olmv0.Resolution
	// FindingOptions hold what [Objects.Findings] needs beside the objects: the cluster's KubeVersion and
	// OpenShiftVersion; the kinds that are Unlisted; Describe and a Puller, which allow bundles' metadata
	// and manifests to be fetched; and OwnResolver, if the cluster runs this resolver in place of OLM's.
	FindingOptions = olmv0.FindingOptions
	// Failure is why a rule from [Objects.Foresee] refuses a bundle.
	Failure = olmv0.Failure
	// PodQuery selects the pods of one Deployment.
	PodQuery = olmv0.PodQuery
)

// CodeRefusedByOLM marks the one finding that is a neighbour's fault, and never its subject's own.
const CodeRefusedByOLM = finding.RefusedByOLM

// Findings says what stock OLM will fail on in the given namespaces, to the end of their
// upgrades, and what it has recorded there. They come by namespace and subscription, each one's root
// cause first; the notes of what was not checked come last. It fills in each
// resolution, and deducts from its request's budget the time spent on it. It fails only if ctx
// ends, or a request or version is malformed.
func (o *Objects) Findings(ctx context.Context, resolutions []Resolution, options FindingOptions) ([]Finding, error) {
	return olmv0.Findings(ctx, o.store(), resolutions, options)
}

// Foresee returns, for any namespace, a rule that refuses the bundles which stock OLM
// would fail to install there, given the OperatorGroups, CSVs and CRDs. Its error is a
// [Failure], and never one with an accepted code. What cannot be checked passes, as does
// what depends on the cluster's version or on the bundle that is replaced. It indexes the
// whole cluster, so call it once, when all objects have been added.
func (o *Objects) Foresee(accepted ...finding.Code) func(namespace string) resolver.Rule {
	return olmv0.Foresee(o.store(), accepted)
}

// PodQueries says which pods would tell why a CSV has failed or is still installing. List
// them once the CSVs are added, and add them too. Findings do without those that cannot be listed.
func (o *Objects) PodQueries() []PodQuery { return olmv0.PodQueries(o.store()) }

// InstallModeRule returns [resolver.InstallModes] for a namespace's OperatorGroup.
// It is nil, which a request ignores, if that group's targets are not known.
func (o *Objects) InstallModeRule(namespace string) resolver.Rule {
	return olmv0.InstallModeRule(o.store(), namespace)
}
