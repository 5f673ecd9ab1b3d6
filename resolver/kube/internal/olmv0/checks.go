package olmv0

import (
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// Foresee returns, for any namespace, a rule that refuses the bundles which stock OLM
// would fail to install there, given the OperatorGroups, CSVs and CRDs. What cannot be
// checked passes, and the cluster's version is not looked at. It indexes the whole
// cluster, so call it once, when all objects have been added.
func Foresee(o *store.Store) func(namespace string) resolver.Rule {
	f := newInstallChecks(o)
	return func(namespace string) resolver.Rule {
		s := groupOf(o, namespace)
		groups, _ := groupFinding(o, namespace)
		return func(b *catalog.Bundle) error {
			if groups.Severity == resolver.SeverityError {
				return errors.New(text.Plain(groups.Message))
			}
			if failures := f.judge(s, b).failures; len(failures) > 0 {
				return errors.New(text.Plain(failures[0].why))
			}
			return nil
		}
	}
}

// installChecks say whether OLM can install a bundle, given the rest of the cluster.
type installChecks struct {
	owners   owners
	crds     map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition // those with stored versions
	withCSVs []string                                                       // the namespaces that have any
	kube     kubeRules
}

func newInstallChecks(o *store.Store) *installChecks {
	f := &installChecks{owners: owners{}, crds: map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition{}}
	for _, namespace := range o.AllNamespaces() {
		ns, s := o.In(namespace), groupOf(o, namespace)
		if len(ns.CSVs) > 0 {
			f.withCSVs = append(f.withCSVs, namespace)
		}
		for _, csv := range store.ByName(ns.CSVs) {
			// The loser of such a conflict holds no API against the winner.
			if csv.Status.Reason != v1alpha1.CSVReasonInterOperatorGroupOwnerConflict {
				f.owners.add(s, outline(o, csv), true)
			}
		}
		for _, crd := range store.ByName(ns.CRDs) {
			if len(crd.Status.StoredVersions) > 0 {
				f.crds[schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}] = crd
			}
		}
	}
	return f
}

// outline returns a CSV as a bundle with only what a judgement reads.
func outline(o *store.Store, csv *v1alpha1.ClusterServiceVersion) *catalog.Bundle {
	spec := store.BundleSpec(store.Entry[v1alpha1.ClusterServiceVersion]{Object: csv})
	spec.Properties = slices.DeleteFunc(spec.Properties, func(p catalog.Property) bool { return p.Type != "olm.gvk" })
	spec.MinKubeVersion = csv.Spec.MinKubeVersion
	if len(csv.Spec.InstallModes) > 0 {
		spec.InstallModes = []catalog.InstallMode{}
	}
	for _, mode := range csv.Spec.InstallModes {
		if mode.Supported {
			spec.InstallModes = append(spec.InstallModes, catalog.InstallMode(mode.Type))
		}
	}
	return catalog.NewBundle(spec, o.Limits)
}

// judgement is what will go wrong with one bundle in one namespace, and what is not known.
type judgement struct {
	failures []failure
	skipped  []skippedCheck
}

type failure struct {
	code finding.Code
	why  string
	next string // for when no edit helps
}

func (j *judgement) fail(code finding.Code, why, next string) {
	j.failures = append(j.failures, failure{code, why, next})
}

// wordFailure words the failure of a bundle that is yet to be installed.
func wordFailure(b *catalog.Bundle, f failure) string { return text.Bundle(b) + " will fail: " + f.why }

func (j *judgement) lack(what lack, subject string) {
	j.skipped = append(j.skipped, skippedCheck{what, subject})
}

func (f *installChecks) judge(s operatorGroup, b *catalog.Bundle) judgement {
	var j judgement
	j.checkModes(s, b)
	if len(b.APIs()) > 0 {
		j.checkOwners(f, s, b)
		j.checkStoredVersions(f, b)
	}
	j.checkKubeVersion(f.kube, b)
	return j
}

func (j *judgement) checkModes(s operatorGroup, b *catalog.Bundle) {
	modes, known := b.InstallModes()
	if !known {
		j.lack(lackMetadata, b.Name())
	}
	switch s.targeting {
	case targetsUnknown:
		j.lack(lackTargets, s.namespace)
	case targetsNone:
		j.fail(finding.UnsupportedInstallMode, fmt.Sprintf("the selector of OperatorGroup %q matches no namespace", s.name),
			"label the namespaces that it should watch, or correct the selector")
	default:
		if err := s.installModeRule()(b); err != nil {
			j.fail(finding.UnsupportedInstallMode, fmt.Sprintf("%v (OperatorGroup %q targets %s)", err, s.name, s.wordTargets()), wordSuitableGroup(modes))
		}
	}
}

func wordSuitableGroup(modes []catalog.InstallMode) string {
	var suitable []string
	for _, choice := range []struct {
		mode    catalog.InstallMode
		targets string
	}{
		{catalog.InstallModeAllNamespaces, "all namespaces"}, {catalog.InstallModeOwnNamespace, "only its own namespace"},
		{catalog.InstallModeSingleNamespace, "one other namespace"}, {catalog.InstallModeMultiNamespace, "several other namespaces"},
	} {
		if slices.Contains(modes, choice.mode) {
			suitable = append(suitable, choice.targets)
		}
	}
	if suitable == nil {
		return "tell the operator's authors: no OperatorGroup suits it"
	}
	return "install it where the OperatorGroup targets " + text.List(suitable, "or", len(suitable))
}

func (j *judgement) checkOwners(f *installChecks, s operatorGroup, b *catalog.Bundle) {
	if !slices.ContainsFunc(f.withCSVs, func(namespace string) bool { return namespace != s.namespace }) {
		j.lack(lackCSVs, b.Name())
	}
	if s.targeting != targetsAll && s.targeting != targetsListed {
		return
	}
	for _, api := range b.APIs() {
		if other, found := f.owners.outsider(s.namespace, apiScope{api: api, targeting: targetsUnknown}); found {
			j.lack(lackTargets, other.namespace)
		}
		rival, found := f.owners.rival(s, api)
		if !found {
			continue
		}
		provides := "already provides " + api.String()
		if !rival.installed {
			provides = "will provide " + api.String() + " too, unless this comes first"
		}
		j.fail(finding.APIOwnedElsewhere,
			fmt.Sprintf("%s in namespace %s %s, and the two OperatorGroups overlap", rival.bundle, rival.namespace, provides),
			fmt.Sprintf("keep it in only one of the namespaces %s and %s, or make their OperatorGroups cover different ones", s.namespace, rival.namespace))
		return
	}
}

func (j *judgement) checkStoredVersions(f *installChecks, b *catalog.Bundle) {
	if len(f.crds) == 0 {
		j.lack(lackCRDs, b.Name())
	}
	for _, api := range b.APIs() {
		crd := f.crds[schema.GroupKind{Group: api.Group, Kind: api.Kind}]
		if crd == nil {
			continue
		}
		dropped := slices.DeleteFunc(slices.Clone(crd.Status.StoredVersions), func(version string) bool {
			return slices.Contains(b.APIs(), catalog.API{Group: api.Group, Version: version, Kind: api.Kind})
		})
		if len(dropped) > 0 {
			versions := text.List(dropped, "and", 3)
			j.fail(finding.StoredVersionDropped, fmt.Sprintf("it drops %s from CRD %s, which lists that in status.storedVersions", versions, crd.Name),
				fmt.Sprintf("migrate the %s objects off %s, then remove that from the CRD's status.storedVersions", api.Kind, versions))
			return
		}
	}
}
