package olmv1

import (
	"maps"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// lack is an input without which some check cannot be made.
type lack int

const (
	lackMetadata lack = iota
	lackCRDs
	lackManifests
	lackOpenShiftVersion
	lackInstalled
	lackFetch
)

// skippedCheck is one check of a bundle that was not made.
type skippedCheck struct {
	lack   lack
	bundle string
	err    error // for lackFetch
}

// lackWords make the note "not checked: QUESTION BUNDLES; BECAUSE".
var lackWords = map[lack]struct {
	code                    finding.Code
	supply                  finding.Input
	kind                    string
	question, because, next string
}{
	lackMetadata: {finding.UnsupportedInstallMode, finding.InputCatalog, "", "whether OLM v1 supports the install modes of",
		"the catalog gave no CSV metadata", "supply a catalog that has olm.csv.metadata or olm.bundle.object properties"},
	lackCRDs: {finding.APIOwnedElsewhere, finding.InputObjects, store.CRDKind, "whether the cluster already has the CRDs of",
		"the input has no CRDs", "supply the cluster's CustomResourceDefinitions"},
	lackManifests: {finding.UnsafeCRDChange, finding.InputManifests, "", "whether OLM v1 accepts the CRDs and webhooks of",
		"the catalog does not hold all the manifests", "allow the bundles' images to be pulled"},
	lackOpenShiftVersion: {finding.BlocksClusterUpgrade, finding.InputOpenShiftVersion, "", "which versions of OpenShift suit",
		"the cluster's version is not known", "supply the OpenShift version, if the cluster has one"},
	lackInstalled: {finding.BlocksClusterUpgrade, "", "", "the olm.maxOpenShiftVersion of",
		"no catalog has that installed bundle", "see the Upgradeable condition of the ClusterOperator olm"},
	lackFetch: {finding.UnsafeCRDChange, "", "", "whether OLM v1 accepts the CRDs and webhooks of", "", "make the manifests readable, and try again"},
}

// skippedChecks collects the checks that a whole survey did not make.
type skippedChecks map[lack][]skippedCheck

func (s skippedChecks) add(checks ...skippedCheck) {
	for _, check := range checks {
		s[check.lack] = append(s[check.lack], check)
	}
}

// notes has one for each lack. Manifests lack much by their nature, so they get one for all but a failure.
func (s skippedChecks) notes(fromCluster bool) (notes []finding.Finding) {
	var questions []string
	for _, what := range slices.Sorted(maps.Keys(s)) {
		var bundles []string
		for _, check := range s[what] {
			bundles = append(bundles, check.bundle)
		}
		words, err := lackWords[what], s[what][0].err
		if err != nil {
			words.because = redact.Message(err.Error())
		}
		question := words.question + " " + text.List(slices.Compact(slices.Sorted(slices.Values(bundles))), "and", 3)
		note := finding.Finding{
			Code: finding.NotChecked, Severity: resolver.SeverityNote, Unchecked: words.code, Cause: finding.Reference{Kind: words.kind},
			Message: text.Status("not checked: " + question + "; " + words.because), Next: words.next,
			Action: finding.Action{Supply: words.supply, Raise: catalog.LimitOf(err)},
		}
		if fromCluster || err != nil {
			notes = append(notes, note)
			continue
		}
		if questions = append(questions, question); len(questions) == 1 {
			notes = append(notes, note)
			continue
		}
		notes[0].Message, notes[0].Next = text.Status("not checked: "+strings.Join(questions, "; ")), "check the manifests against a cluster"
		notes[0].Cause, notes[0].Action.Supply = finding.Reference{}, finding.InputObjects
	}
	return notes
}
