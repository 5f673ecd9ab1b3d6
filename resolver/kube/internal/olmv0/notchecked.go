package olmv0

import (
	"maps"
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// lack is an input without which some check cannot be made.
type lack int

const (
	lackTargets lack = iota
	lackMetadata
	lackCSVs
	lackCRDs
	lackKubeVersion
	lackKubePatch
	lackCatalogStatus
	lackAnswer
	lackCSVStatus
	lackPlans
	lackOpenShiftVersion
)

// skippedCheck is one check that was not made. Its subject is a bundle, namespace or catalog.
type skippedCheck struct {
	lack    lack
	subject string
}

// lackWords make the note "not checked: QUESTION SUBJECTS; BECAUSE".
var lackWords = map[lack]struct {
	code                    finding.Code
	kind                    string
	question, because, next string
}{
	lackTargets: {finding.UnsupportedInstallMode, operatorsv1.OperatorGroupKind, "install modes and shared APIs in",
		"the OperatorGroup's targets are not known", "supply the namespace's OperatorGroup, with its status if it has a selector"},
	lackMetadata: {finding.UnsupportedInstallMode, "", "the install modes and minKubeVersion of",
		"the catalog gave no CSV metadata", "supply a catalog that has olm.csv.metadata or olm.bundle.object properties"},
	lackCSVs: {finding.APIOwnedElsewhere, v1alpha1.ClusterServiceVersionKind, "whether an installed operator has the APIs of",
		"the input has no CSVs of other namespaces", "supply the ClusterServiceVersions of all namespaces, if there are any"},
	lackCRDs: {finding.StoredVersionDropped, store.CRDKind, "whether a stored API version is dropped by",
		"the input has no CRD with a status", "supply the cluster's CustomResourceDefinitions"},
	lackKubeVersion: {finding.KubeVersion, "", "the minKubeVersion of",
		"the cluster's version is not known", "supply the Kubernetes version"},
	lackKubePatch: {finding.KubeVersion, "", "the minKubeVersion of",
		"it depends on the cluster's patch level", "supply the Kubernetes version as three numbers"},
	lackCatalogStatus: {finding.RefusedByOLM, v1alpha1.CatalogSourceKind, "whether OLM can reach",
		"the input has no CatalogSource status to say so", "supply the cluster's CatalogSources"},
	lackAnswer: {finding.RefusedByOLM, "", "what OLM will do in",
		"not every subscription there could be resolved here", "supply the catalogs that are missing, or a larger budget for what is Undecided"},
	lackCSVStatus: {finding.CSVFailed, v1alpha1.ClusterServiceVersionKind, "the state of the operators in",
		"CSVs could not be listed", "supply the ClusterServiceVersions"},
	lackPlans: {finding.PlanFailed, v1alpha1.InstallPlanKind, "the state of the InstallPlans in",
		"the input has none", "supply the InstallPlans"},
	lackOpenShiftVersion: {finding.BlocksClusterUpgrade, "", "the olm.maxOpenShiftVersion of",
		"the cluster's version is not known", "supply the OpenShift version, if the cluster has one"},
}

// skippedChecks collects the checks that a whole run did not make.
type skippedChecks map[lack]map[string]bool

func (g skippedChecks) add(found ...skippedCheck) {
	for _, each := range found {
		if g[each.lack] == nil {
			g[each.lack] = map[string]bool{}
		}
		g[each.lack][each.subject] = true
	}
}

func (g skippedChecks) notes() (notes []finding.Finding) {
	for _, what := range slices.Sorted(maps.Keys(g)) {
		words, subjects := lackWords[what], text.List(slices.Sorted(maps.Keys(g[what])), "and", 3)
		notes = append(notes, finding.Finding{
			Code: finding.NotChecked, Severity: resolver.SeverityNote, Unchecked: words.code, Cause: finding.Reference{Kind: words.kind},
			Message: text.Status("not checked: " + words.question + " " + subjects + "; " + words.because), Next: words.next,
			Action: finding.Action{Supply: what.input()},
		})
	}
	return notes
}

// input returns what the caller can supply to fill the lack.
func (l lack) input() finding.Input {
	switch l {
	case lackKubeVersion, lackKubePatch:
		return finding.InputKubeVersion
	case lackOpenShiftVersion:
		return finding.InputOpenShiftVersion
	case lackMetadata, lackAnswer:
		return finding.InputCatalog
	}
	return finding.InputObjects
}
