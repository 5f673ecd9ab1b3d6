package manifest

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// Cluster is a store, and what is known of how its objects got there.
type Cluster struct {
	Store store.Store
	// DefaultNamespace is given to unstructured objects that have none.
	DefaultNamespace string

	// OpenShiftVersion is that of the last ClusterVersion with a status.
	OpenShiftVersion string
	// Errors lists the objects that could not be read, and Findings what was not read or was defined twice.
	Errors    []*ObjectError
	Findings  []finding.Finding
	ImageSets []ImageSet

	// declared has the objects that a file's manifest was the last to define.
	declared map[finding.Reference]change
	// impliedGroups has the namespaces whose OperatorGroup, of the same name, stands only until they have another.
	impliedGroups map[string]bool
	// homeless has the changes that wait for [Cluster.Place].
	homeless []change
}

// Clone returns a cluster in the same state, which can be changed apart.
func (c *Cluster) Clone() Cluster {
	clone := *c
	clone.Store = c.Store.Clone()
	clone.Errors, clone.Findings, clone.ImageSets = slices.Clip(c.Errors), slices.Clip(c.Findings), slices.Clip(c.ImageSets)
	clone.declared, clone.impliedGroups, clone.homeless = maps.Clone(c.declared), maps.Clone(c.impliedGroups), slices.Clip(c.homeless)
	return clone
}

// Manifest returns where to edit an object, if a file's manifest was the last to define it.
func (c *Cluster) Manifest(ref finding.Reference) (catalog.Position, bool) {
	last, ok := c.declared[ref]
	if ok && last.from.rendered != nil {
		return cmp.Or(last.from.rendered.Patch, last.at), true
	}
	return last.at, ok
}

// Add adds a typed or unstructured object, or the items of a list. It ignores other kinds.
func (c *Cluster) Add(object runtime.Object) {
	for object := range flatten(object) {
		if !c.Store.Put(object, nil, catalog.Position{}) {
			c.decodeUnstructured(object, asStored)
		}
	}
}

// Apply is Add, but the object takes its UID, age and status from the stored one, if any.
func (c *Cluster) Apply(object runtime.Object) {
	for object := range flatten(object) {
		if ref, typed := c.identify(object); typed {
			c.apply(change{ref: ref, object: object, from: origin{method: applying}})
		} else {
			c.decodeUnstructured(object, applying)
		}
	}
}

// Delete removes the stored objects with the kinds and names of an object, or of a list's items.
func (c *Cluster) Delete(object runtime.Object) {
	for object := range flatten(object) {
		ref, _ := c.identify(object)
		c.delete(ref)
	}
}

func (c *Cluster) delete(ref finding.Reference) {
	c.Store.Delete(ref.Kind, ref.Namespace, ref.Name)
	delete(c.declared, ref)
}

// identify returns nothing for an object of a kind that is not held.
func (c *Cluster) identify(object runtime.Object) (ref finding.Reference, typed bool) {
	named, ok := object.(metav1.Object)
	if !ok {
		return ref, false
	}
	if kind := store.KindOf(object); kind != "" {
		return finding.Reference{Kind: kind, Namespace: named.GetNamespace(), Name: named.GetName()}, true
	}
	kind := object.GetObjectKind().GroupVersionKind()
	if row := rowOf(kind.Kind); row != nil && row.Group == kind.Group {
		ref = finding.Reference{Kind: kind.Kind, Name: named.GetName()}
		if row.Namespaced {
			ref.Namespace = cmp.Or(named.GetNamespace(), c.DefaultNamespace, metav1.NamespaceDefault)
		}
	}
	return ref, false
}

// flatten yields an object, or the items of a list.
func flatten(object runtime.Object) iter.Seq[runtime.Object] {
	return func(yield func(runtime.Object) bool) {
		if value := reflect.ValueOf(object); !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
			return
		}
		items, err := meta.ExtractList(object)
		if _, whole := object.(runtime.Unstructured); err != nil || whole && slices.ContainsFunc(items, lacksKind) {
			yield(object)
			return
		}
		for _, item := range items {
			for object := range flatten(item) {
				if !yield(object) {
					return
				}
			}
		}
	}
}

// lacksKind reports whether only its list can say what an item is.
func lacksKind(item runtime.Object) bool { return item.GetObjectKind().GroupVersionKind().Kind == "" }

func (c *Cluster) decodeUnstructured(object runtime.Object, how method) {
	// OLM v1's Go types are not imported, so they are taken as unstructured.
	if _, ok := object.(runtime.Unstructured); !ok && object.GetObjectKind().GroupVersionKind().Group != store.ExtensionGroup {
		return
	}
	var encoded []byte
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err == nil {
		encoded, err = json.Marshal(content, document.Lenient, json.Deterministic(true))
	}
	if err != nil {
		c.Errors = append(c.Errors, &ObjectError{Kind: object.GetObjectKind().GroupVersionKind().Kind, Err: err})
		return
	}
	set := Set{DefaultNamespace: c.DefaultNamespace, Limits: c.Store.Limits}
	set.decode(context.Background(), document.Of(encoded), origin{method: how})
	_ = c.ApplySets(&set) // it fails only on the objects of files
}
