package olmv1

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/inside"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/olmv0"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// owner is an extension, or a CSV in a namespace, that provides a kind or is about to.
type owner struct {
	extension, namespace, csv string
	installed                 bool
}

func (o owner) String() string {
	if o.extension != "" {
		return "extension " + o.extension
	}
	return o.csv + " in namespace " + o.namespace + ", on OLM v0,"
}

// owners says who has each kind. Those that are installed come first.
type owners struct {
	byKind map[schema.GroupKind][]owner
	crds   map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition
}

func kindOf(api catalog.API) schema.GroupKind {
	return schema.GroupKind{Group: api.Group, Kind: api.Kind}
}

// installedOwners has the CRDs, and the CSVs that are not handed over to an extension.
func installedOwners(objects *store.Store, moves map[string]*move) owners {
	index := owners{map[schema.GroupKind][]owner{}, map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition{}}
	for _, crd := range store.ByName(objects.In("").CRDs) {
		index.crds[schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}] = crd
	}
	handedOver := map[owner]bool{}
	for _, m := range moves {
		for _, csv := range m.handsOver() {
			handedOver[owner{namespace: m.subscription.Namespace, csv: csv, installed: true}] = true
		}
	}
	for _, namespace := range objects.AllNamespaces() {
		for _, csv := range store.ByName(objects.In(namespace).CSVs) {
			if o := (owner{namespace: namespace, csv: csv.Name, installed: true}); !handedOver[o] {
				index.add(catalog.NewBundle(store.BundleSpec(store.Entry[v1alpha1.ClusterServiceVersion]{Object: csv}), objects.Limits), o)
			}
		}
	}
	return index
}

func (index owners) add(b *catalog.Bundle, o owner) {
	for _, api := range b.APIs() {
		if known := index.byKind[kindOf(api)]; !slices.Contains(known, o) {
			index.byKind[kindOf(api)] = append(known, o)
		}
	}
}

// addPath takes in an extension's steps, as far as the first that its metadata rules out.
func (index owners) addPath(e extension.Extension, path *extension.Path) {
	for _, step := range path.Steps {
		if len(extension.Refusals(step.Bundle)) > 0 {
			return
		}
		index.add(step.Bundle, owner{extension: e.Name})
	}
}

func (index owners) addChanges(resolutions []olmv0.Resolution) {
	for _, r := range resolutions {
		changes := slices.Concat(r.Steps...)
		if r.Stock != nil {
			changes = slices.Concat(r.Stock.Changes, changes)
		}
		for _, change := range changes {
			index.add(change.Bundle, owner{namespace: r.Request.Namespace, csv: change.Bundle.Name()})
		}
	}
}

// holderOf returns the extension that a CRD says it belongs to, or "".
func holderOf(crd *apiextensionsv1.CustomResourceDefinition) string {
	if crd == nil {
		return ""
	}
	return cmp.Or(crd.Labels[store.OwnerLabel], crd.Annotations[store.HelmReleaseAnnotation])
}

// mayOwn reports whether a CRD is the extension's, as far as can be told.
func (c *stepChecks) mayOwn(step Step, crd *apiextensionsv1.CustomResourceDefinition) bool {
	if holder := holderOf(crd); holder != "" {
		return holder == step.Before.Name
	}
	return c.has(step, schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind})
}

// has reports whether what the extension has installed now provides a kind, or is not known.
func (c *stepChecks) has(step Step, kind schema.GroupKind) bool {
	e := step.Before
	if e.Installed = c.present[e.Name]; e.Installed.Name == "" {
		return false
	}
	installed := c.installed(step.Catalogs, e).Bundle
	return installed == nil || slices.ContainsFunc(installed.APIs(), func(api catalog.API) bool { return kindOf(api) == kind })
}

// checkOwners fails a bundle that has a CRD which is not the extension's to take. OLM v1 adopts none.
func (c *stepChecks) checkOwners(j *judgement, step Step, crds []inside.CRD) {
	var kinds []schema.GroupKind
	for _, api := range j.bundle.APIs() {
		kinds = append(kinds, kindOf(api))
	}
	for _, crd := range crds {
		kinds = append(kinds, schema.GroupKind{Group: crd.Group, Kind: crd.Kind})
	}
	if len(kinds) > 0 && len(c.owners.crds) == 0 {
		j.lack(lackCRDs)
	}
	for _, kind := range kinds {
		if why, next := c.clash(step, kind, slices.Contains(kinds[:len(j.bundle.APIs())], kind)); why != "" {
			j.fail(finding.APIOwnedElsewhere, why, next)
			return
		}
	}
}

// clash says who else has a kind, if anyone does. Declared says that the bundle's metadata lists the kind.
func (c *stepChecks) clash(step Step, kind schema.GroupKind, declared bool) (why, next string) {
	const keepOne = "keep only one of the two"
	name, crd := step.Before.Name, c.owners.crds[kind]
	if holderOf(crd) == name {
		return "", ""
	}
	// The installed bundle's metadata is no guide to a CRD that metadata leaves out.
	has := c.has(step, kind) || !declared && c.present[name].Name != ""
	for _, o := range c.owners.byKind[kind] {
		switch {
		case o.extension == name || c.installedTwice(name, o.extension):
		case o.installed && o.extension == "":
			return fmt.Sprintf("%s already provides %s", o, kind), keepOne + "; OLM v1 takes over no CRD, even once that CSV is deleted"
		case o.installed:
			return fmt.Sprintf("%s already provides %s", o, kind), keepOne
		case !has && crd == nil:
			return fmt.Sprintf("%s will provide %s too, unless this comes first", o, kind), keepOne
		}
	}
	switch {
	case crd == nil:
	case crd.Labels[store.OwnerLabel] != "":
		return fmt.Sprintf("its CRD %s belongs to extension %s", crd.Name, holderOf(crd)), keepOne
	case !has:
		return fmt.Sprintf("its CRD %s exists already, and OLM v1 takes over none", crd.Name),
			"find out what uses that CRD; deleting it deletes all of its objects, so save them first"
	}
	return "", ""
}

// sharedAPIs warns of an operator on OLM v0 that provides what an installed extension does. OLM v0 does not notice.
func (in *inspector) sharedAPIs(w way) []finding.Finding {
	if w.last == nil || slices.ContainsFunc(w.failures, func(f failedStep) bool { return f.Code == finding.APIOwnedElsewhere }) {
		return nil
	}
	for _, api := range w.last.APIs() {
		for _, o := range in.owners.byKind[kindOf(api)] {
			if o.extension != "" {
				continue
			}
			provides := "provides"
			if !o.installed {
				provides = "will provide"
			}
			return []finding.Finding{{
				Code: finding.APIOwnedElsewhere, Severity: resolver.SeverityWarning, Next: "keep only one of the two",
				Message: fmt.Sprintf("%s %s %s too, so the two will overwrite one CRD and act on the same objects", o, provides, kindOf(api)),
			}}
		}
	}
	return nil
}
