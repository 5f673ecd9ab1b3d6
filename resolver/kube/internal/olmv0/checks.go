package olmv0

import (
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

// Failure is why a rule from Foresee refuses a bundle.
type Failure struct {
	Code    finding.Code
	Message string
}

func (f Failure) Error() string { return f.Message }

// Foresee is [kube.Objects.Foresee].
func Foresee(o *store.Store, accepted []finding.Code) func(namespace string) resolver.Rule {
	checks, in := newInstallChecks(o), inputOf(o, nil)
	return func(namespace string) resolver.Rule {
		s := groupOf(o, namespace)
		var ofGroup []failure
		if f, _ := groupCountFinding(o, namespace, in); f.Severity == resolver.SeverityError {
			ofGroup = append(ofGroup, failure{code: f.Code, why: f.Message})
		}
		if f, missing := s.serviceAccountFinding(); missing {
			ofGroup = append(ofGroup, failure{code: f.Code, why: f.Message})
		}
		return func(b *catalog.Bundle) error {
			for _, f := range append(checks.judge(s, b).failures, ofGroup...) {
				if !slices.Contains(accepted, f.code) {
					return Failure{f.code, text.Plain(f.why)}
				}
			}
			return nil
		}
	}
}

// installChecks say whether OLM can install a bundle, given the rest of the cluster.
type installChecks struct {
	owners   owners
	held     map[heldAPI]bool
	crds     map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition // those with stored versions
	withCSVs []string                                                       // the namespaces that have any
	kube     kubeRules
}

// heldAPI is one that a CSV in the namespace provides.
type heldAPI struct {
	namespace string
	api       catalog.API
}

func newInstallChecks(o *store.Store) *installChecks {
	f := &installChecks{owners: owners{}, held: map[heldAPI]bool{}, crds: map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition{}}
	for _, namespace := range o.AllNamespaces() {
		ns, s := o.In(namespace), groupOf(o, namespace)
		if len(ns.CSVs) > 0 {
			f.withCSVs = append(f.withCSVs, namespace)
		}
		for _, csv := range store.ByName(ns.CSVs) {
			// The loser of such a conflict holds no API against the winner.
			if csv.Status.Reason == v1alpha1.CSVReasonInterOperatorGroupOwnerConflict {
				continue
			}
			apis := outline(o, csv).APIs()
			f.owners.add(s, apis, owner{bundle: csv.Name, present: true})
			for _, api := range apis {
				f.held[heldAPI{namespace, api}] = true
			}
		}
		for _, group := range store.ByName(ns.Groups) {
			claimant := operatorGroup{namespace: namespace}
			claimant.targeting, claimant.targets = targetsOf(group)
			apis, _ := staticAPIs(group)
			f.owners.add(claimant, apis, owner{group: group.Name, present: true})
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
	// avoidable says that it rests on a state that the cluster has yet to reach, and may not.
	avoidable bool
}

func (f failure) verb() string {
	if f.avoidable {
		return "is likely to fail"
	}
	return "will fail"
}

func (j *judgement) fail(code finding.Code, why, next string) {
	j.failures = append(j.failures, failure{code: code, why: why, next: next})
}

// ofGroup returns the failures that depend on the OperatorGroup's targets.
func (j judgement) ofGroup() []failure {
	return slices.DeleteFunc(j.failures, func(f failure) bool {
		return f.code != finding.UnsupportedInstallMode && f.code != finding.APIOwnedElsewhere
	})
}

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
	claimed, static := staticAPIs(s.object)
	for _, api := range b.APIs() {
		if other, found := f.owners.outsider(s.namespace, apiScope{api: api, targeting: targetsUnknown}); found {
			j.lack(lackTargets, other.namespace)
		}
		const apart = ", or make the two OperatorGroups cover different namespaces"
		switch rival, found := f.owners.rival(s, api); {
		case found && rival.group != "":
			j.fail(finding.APIOwnedElsewhere,
				fmt.Sprintf("OperatorGroup %q in namespace %s claims %s with staticProvidedAPIs, and overlaps this namespace's", rival.group, rival.namespace, api),
				"use the operator that "+rival.namespace+" provides"+apart)
		case found && rival.present:
			j.fail(finding.APIOwnedElsewhere,
				fmt.Sprintf("%s in namespace %s already provides %s, and the two OperatorGroups overlap", rival.bundle, rival.namespace, api),
				"use the operator in "+rival.namespace+" instead"+apart)
		case found && !f.held[heldAPI{s.namespace, api}]:
			j.fail(finding.APIOwnedElsewhere,
				fmt.Sprintf("%s in namespace %s will provide %s too, unless this comes first, and the two OperatorGroups overlap", rival.bundle, rival.namespace, api),
				"subscribe in only one of the namespaces "+s.namespace+" and "+rival.namespace+apart)
		case static && !slices.Contains(claimed, api):
			j.fail(finding.APIOwnedElsewhere,
				fmt.Sprintf("OperatorGroup %q has staticProvidedAPIs, which leave out %s", s.name, api),
				fmt.Sprintf("add %s.%s.%s to that group's annotation olm.providedAPIs, or turn staticProvidedAPIs off", api.Kind, api.Version, api.Group))
		default:
			continue
		}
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

// checkSharedVersions finds an upgrade that keeps a kind and none of its versions. One of those is
// stored by then, whatever the input's CRDs say now, unless the kind is served by an API service.
func (j *judgement) checkSharedVersions(change resolver.Change) {
	old, next := change.Replaces, change.Bundle
	if old.OwnsAPIServices() || next.OwnsAPIServices() || slices.ContainsFunc(j.failures, func(f failure) bool { return f.code == finding.StoredVersionDropped }) {
		return
	}
	for _, api := range old.APIs() {
		sameKind := func(other catalog.API) bool { return other.Group == api.Group && other.Kind == api.Kind }
		shared := func(other catalog.API) bool { return sameKind(other) && slices.Contains(old.APIs(), other) }
		if slices.ContainsFunc(next.APIs(), sameKind) && !slices.ContainsFunc(next.APIs(), shared) {
			j.failures = append(j.failures, failure{
				code: finding.StoredVersionDropped, avoidable: true,
				why:  fmt.Sprintf("it has no version of %s (%s) in common with %s, so it drops the one that is stored", api.Kind, api.Group, text.Bundle(old)),
				next: "read the operator's notes on that upgrade: the " + api.Kind + " objects need migrating by hand",
			})
			return
		}
	}
}
