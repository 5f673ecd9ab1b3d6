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
	lackManifests
	lackCSVs
	lackCRDs
	lackKubeVersion
	lackKubePatch
	lackCatalogStatus
	lackCSVStatus
	lackPlans
	lackOpenShiftVersion
	// These are failures, and not input that was left out.
	lackReadableManifests
	lackAnswer
	lackRivals
)

// skippedCheck is one check that was not made. Its subject is a bundle, namespace or catalog.
type skippedCheck struct {
	lack    lack
	subject string
}

// lackRow makes the note "not checked: QUESTION SUBJECTS; BECAUSE". Topic stands for it in the one note for manifests.
type lackRow struct {
	code                           finding.Code
	supply                         finding.Input
	kind                           string
	topic, question, because, next string
}

var lackRows = map[lack]lackRow{
	lackTargets: {finding.UnsupportedInstallMode, finding.InputObjects, operatorsv1.OperatorGroupKind, "OperatorGroups", "install modes and shared APIs in",
		"the OperatorGroup's targets are not known", "supply the namespace's OperatorGroup, with its status if it has a selector"},
	lackMetadata: {finding.UnsupportedInstallMode, finding.InputCatalog, "", "install modes", "the install modes and minKubeVersion of",
		"the catalog gave no CSV metadata", "supply a catalog that has olm.csv.metadata or olm.bundle.object properties"},
	lackManifests: {finding.SelectorChanged, finding.InputManifests, "", "Deployments' selectors", "whether a Deployment's selector is changed by",
		"the bundles' manifests are not at hand", "allow the bundles' images to be pulled, or supply a catalog that has olm.bundle.object properties"},
	lackReadableManifests: {finding.SelectorChanged, "", "", "", "the Deployments' selectors in",
		"the manifests could not be read", "make sure that the bundle can be fetched, since OLM needs it too"},
	lackCSVs: {finding.APIOwnedElsewhere, finding.InputObjects, v1alpha1.ClusterServiceVersionKind, "clashes with installed operators", "whether an installed operator has the APIs of",
		"the input has no CSVs of other namespaces", "supply the ClusterServiceVersions of all namespaces, if there are any"},
	lackCRDs: {finding.StoredVersionDropped, finding.InputObjects, store.CRDKind, "stored API versions", "whether a stored API version is dropped by",
		"the input has no CRD with a status", "supply the cluster's CustomResourceDefinitions"},
	lackKubeVersion: {finding.KubeVersion, finding.InputKubeVersion, "", "minKubeVersion", "the minKubeVersion of",
		"the cluster's version is not known", "supply the Kubernetes version"},
	lackKubePatch: {finding.KubeVersion, finding.InputKubeVersion, "", "minKubeVersion", "the minKubeVersion of",
		"it depends on the cluster's patch level", "supply the Kubernetes version as three numbers"},
	lackCatalogStatus: {finding.RefusedByOLM, finding.InputObjects, v1alpha1.CatalogSourceKind, "catalogs' health", "whether OLM can reach",
		"the input has no CatalogSource status to say so", "supply the cluster's CatalogSources"},
	lackAnswer: {finding.RefusedByOLM, finding.InputCatalog, "", "", "what OLM will do in",
		"not every subscription there could be resolved here", "supply the catalogs that are missing, or a larger budget for what is Undecided"},
	lackRivals: {finding.APIOwnedElsewhere, "", "", "", "whether an API will be taken by an install in",
		"a subscription there could not be resolved here", "check that namespace too, with the catalogs that it can see"},
	lackCSVStatus: {finding.CSVFailed, finding.InputObjects, v1alpha1.ClusterServiceVersionKind, "installed operators", "the state of the operators in",
		"CSVs could not be listed", "supply the ClusterServiceVersions"},
	lackPlans: {finding.PlanFailed, finding.InputObjects, v1alpha1.InstallPlanKind, "InstallPlans", "the state of the InstallPlans in",
		"the input has none", "supply the InstallPlans"},
	lackOpenShiftVersion: {finding.BlocksClusterUpgrade, finding.InputOpenShiftVersion, "", "olm.maxOpenShiftVersion", "the olm.maxOpenShiftVersion of",
		"the cluster's version is not known", "supply the OpenShift version, if the cluster has one"},
}

// hides reports whether a failure of that code can pass unseen for this lack.
func (l lack) hides(code finding.Code) bool {
	return lackRows[l].code == code || l == lackMetadata && code == finding.KubeVersion
}

// skippedChecks collects the checks that a whole run did not make.
type skippedChecks map[lack]map[string]bool

func (s skippedChecks) add(check skippedCheck) {
	if s[check.lack] == nil {
		s[check.lack] = map[string]bool{}
	}
	s[check.lack][check.subject] = true
}

// notes gives one for each lack. Manifests are expected to lack a cluster's state, so for them all that was left out is one note.
func (s skippedChecks) notes(onlyManifests bool) (notes []finding.Finding) {
	var topics []string
	for _, what := range slices.Sorted(maps.Keys(s)) {
		row := lackRows[what]
		if onlyManifests && row.topic != "" {
			topics = append(topics, row.topic)
			continue
		}
		subjects := text.List(slices.Sorted(maps.Keys(s[what])), "and", 3)
		if onlyManifests && what == lackAnswer {
			continue // each such subscription has a finding that says so
		}
		notes = append(notes, finding.Finding{
			Code: finding.NotChecked, Severity: resolver.SeverityNote, Unchecked: row.code, Cause: finding.Reference{Kind: row.kind},
			Message: text.Status("not checked: " + row.question + " " + subjects + "; " + row.because), Next: row.next,
			Action: finding.Action{Supply: row.supply},
		})
	}
	if topics = slices.Compact(topics); len(topics) > 0 {
		notes = append(notes, finding.Finding{
			Code: finding.NotChecked, Severity: resolver.SeverityNote, Action: finding.Action{Supply: finding.InputObjects},
			Message: "not checked, since the input is only manifests: " + text.List(topics, "and", len(topics)),
			Next:    "check them on top of the cluster, or of a dump of it",
		})
	}
	return notes
}
