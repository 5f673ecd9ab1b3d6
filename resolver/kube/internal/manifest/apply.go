package manifest

import (
	"cmp"
	"fmt"
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// ApplySets applies the sets in order. It stops at an object of another cluster.
func (c *Cluster) ApplySets(sets ...*Set) error {
	// A policy goes on working, so it also alters or removes the objects that follow it.
	var last []change
	for _, s := range sets {
		c.OpenShiftVersion = cmp.Or(s.openShiftVersion, c.OpenShiftVersion)
		c.Errors, c.Findings, c.ImageSets = append(c.Errors, s.errors...), append(c.Findings, s.Findings...), append(c.ImageSets, s.imageSets...)
		for _, next := range s.changes {
			if err := c.checkUID(next); err != nil {
				return err
			}
			if next.from.wrapper != "" && (next.partial || next.from.homeless != "" || next.from.method == removing) {
				last = append(last, next)
			} else {
				c.apply(next)
			}
		}
	}
	for _, next := range last {
		c.apply(next)
	}
	return nil
}

func (c *Cluster) get(ref finding.Reference) runtime.Object {
	return c.Store.Get(ref.Kind, ref.Namespace, ref.Name)
}

func (c *Cluster) checkUID(next change) error {
	if next.from.method != asSaved {
		return nil
	}
	earlier, later := uidOf(c.get(next.ref)), uidOf(next.object)
	if earlier == "" || later == "" || earlier == later {
		return nil
	}
	where := cmp.Or(c.Store.Position(next.ref.Kind, next.ref.Namespace, next.ref.Name).String(), "the cluster")
	return fmt.Errorf("%s: line %d: %s has another UID than in %s: they are two clusters, or one at two times, and must be checked apart",
		next.at.File, next.at.Line, text.Plain(describe(next.ref)), where)
}

func (c *Cluster) apply(next change) {
	switch {
	case next.from.homeless == "":
	case next.partial || next.from.stored: // it can only be about one that is there
		next = next.in(c.guessNamespace(next.from.homeless))
	default:
		c.postpone(next)
		return
	}
	stored, how := c.get(next.ref), next.from.method
	switch {
	case stored != nil && next.from.stored:
		// The cluster's own copy shows what came of the policy.
	case how == removing:
		if stored != nil && len(differences(stored, merged(next, stored))) == 0 {
			c.delete(next.ref)
		}
	case next.partial && next.from.lenient() && (stored == nil || how == asSaved):
		c.reportPartial(next)
	case how == asStored, how == asSaved && (stored == nil || isCopyOfStored(next.object, stored)):
		c.define(next, next.object)
	case stored != nil && (how == merging || next.partial && (how != replacing || next.spec == nil)):
		c.define(next, merged(next, stored))
	default:
		c.define(next, applied(next, stored))
	}
}

func (c *Cluster) put(next change, result runtime.Object) {
	if namespace := next.ref.Namespace; c.impliedGroups[namespace] && next.ref.Kind == operatorsv1.OperatorGroupKind {
		c.Store.Delete(next.ref.Kind, namespace, namespace)
		delete(c.impliedGroups, namespace)
	}
	c.Store.Put(result, next.err, next.at)
	delete(c.declared, next.ref)
	saved := next.from.method == asSaved && (uidOf(next.object) != "" || next.object.(metav1.Object).GetResourceVersion() != "")
	if next.at.File != "" && !saved && slices.Contains(declaredKinds, next.ref.Kind) {
		if c.declared == nil {
			c.declared = map[finding.Reference]change{}
		}
		c.declared[next.ref] = next
	}
}

// define stores what comes of a change.
func (c *Cluster) define(next change, result runtime.Object) {
	if next.partial && next.spec == nil && c.get(next.ref) != nil { // the object is still defined where it was
		c.Store.Put(result, nil, c.Store.Position(next.ref.Kind, next.ref.Namespace, next.ref.Name))
		return
	}
	if err := store.CheckEdit(c.get(next.ref), result); err != nil && next.from.method != asStored {
		next.err, result = err, c.get(next.ref)
	}
	c.warnIfRedefined(next, result)
	if len(c.Store.In(next.ref.Namespace).CSVs) > 0 {
		result = withFormerTargets(result, c.get(next.ref))
	}
	c.put(next, result)
	if next.from.impliesGroup && len(c.Store.In(next.ref.Namespace).Groups) == 0 && !store.ShipsWithGroup(next.ref.Namespace) {
		c.implyGroup(next.ref.Namespace)
	}
}

// warnIfRedefined warns that a manifest goes unchecked, unless it has a status or a policy or patch is meant to alter it.
func (c *Cluster) warnIfRedefined(next change, result runtime.Object) {
	earlier, ok := c.declared[next.ref]
	altered := next.partial && !earlier.partial || next.from.method == merging && earlier.from.method != merging
	if !ok || altered || next.at.File == "" || hasStatus(earlier.object) && !hasStatus(next.object) {
		return
	}
	fields := differences(c.get(next.ref), result)
	if next.from.method == merging { // adding a field undoes nothing
		fields = differences(merged(earlier, result), result)
	}
	if len(fields) > 0 {
		c.Findings = append(c.Findings, causeRedefined.finding(next.at, next.ref.Namespace, fmt.Sprintf(
			"%s differs in %s from its definition in %s; only this later one is checked", describe(next.ref), text.List(fields, "and", 3), earlier.at)))
	}
}

func (c *Cluster) reportPartial(next change) {
	what, why, cause := label(next.ref.Kind, next.ref.Name), "it is incomplete, so it can only patch another", causePatch
	switch {
	case next.from.wrapper == operatorPolicyKind:
		why, cause = "its OperatorPolicy leaves the catalog to be looked up on a cluster", causeLookup
	case next.from.method == merging && next.spec == nil:
		why, cause = "its policy only tests for it", causeFragment
	case next.from.method == merging:
		why = "its policy alters one that is not in the input"
	}
	namespace := next.ref.Namespace
	if next.from.homeless != "" || next.from.wrapper == "" { // kustomize may give a patch another
		namespace = ""
	}
	c.Findings = append(c.Findings, cause.finding(next.at, namespace, what+" is not checked: "+why))
}

// implyGroup adds the group for all namespaces that an OperatorPolicy makes where there is no other.
func (c *Cluster) implyGroup(namespace string) {
	c.Store.Put(&operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: namespace}}, nil, catalog.Position{})
	if c.impliedGroups == nil {
		c.impliedGroups = map[string]bool{}
	}
	c.impliedGroups[namespace] = true
}

func describe(ref finding.Reference) string {
	if ref.Namespace == "" {
		return ref.Kind + " " + ref.Name
	}
	return ref.Kind + " " + ref.Namespace + "/" + ref.Name
}
