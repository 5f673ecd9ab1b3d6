// Package kube connects the resolver to the objects of operator-framework/api.
//
// [Objects] collects a cluster's objects, typed, unstructured or from files, and
// makes a request for each namespace. [Objects.Findings] says what stock OLM will
// make of them, and [Objects.Output] turns a result into the statuses and objects
// that a controller writes. Nothing here talks to a cluster.
package kube

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/manifest"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// VersionRangeAnnotation limits the versions that a Subscription may install.
const VersionRangeAnnotation = store.VersionRangeAnnotation

type (
	// Kind is a kind of object that [Objects] holds, as an API server serves it: its
	// GroupVersionKind, its Resource, and whether it is Namespaced.
	Kind = manifest.Kind
	// Folder is a tree of manifests among other files, such as a GitOps repository or a must-gather.
	// It has an FS, a Name for messages, and optionally Skip, which is given each file's path.
	Folder = manifest.Folder
	// Manifests is the content of some files, read once for any number of clusters: see [Objects.ApplyManifests].
	Manifests = manifest.Set
	// Rendered is an object that a tool, such as kustomize, has made of some files.
	Rendered = manifest.Rendered
	// ImageSet is a file that holds an ImageSetConfiguration.
	ImageSet = manifest.ImageSet
	// ObjectError says that one object could not be read. It has that one's Kind, Namespace and Name,
	// the File and Line, and the cause as Err.
	ObjectError = manifest.ObjectError
	// CatalogSpec is what a CatalogSource asks for, validated.
	CatalogSpec = store.CatalogSpec
)

// Kinds returns what to list from a cluster. Of ConfigMaps, only those that a
// CatalogSource names are needed.
func Kinds() []Kind { return manifest.Kinds() }

// Contradict reports whether two of the manifests define an object of OLM differently, so that they cannot be for one cluster.
func Contradict(all ...*Manifests) bool { return manifest.Contradict(all...) }

// TrimCSV cuts a ClusterServiceVersion down to what [Objects] reads. It suits an
// informer's transform: the object is modified, and trimming it again changes nothing.
func TrimCSV(csv *unstructured.Unstructured) { manifest.TrimCSV(csv) }

// Objects is a set of objects of the [Kinds] that bear on operators. Copied CSVs are dropped.
//
// An object that cannot be decoded is listed by Errors, and kept as far as is
// safe: its subscription is invalid, its catalog has failed, its CSV stays installed.
//
// The zero Objects is empty; set its fields before adding to it. Only the methods that
// change it are unsafe for concurrent use. What it returns is shared, and must not be modified.
type Objects struct {
	// DefaultNamespace is given to objects that are decoded without one. The default is "default".
	DefaultNamespace string
	// Limits bound each stream, and the constraints of CSVs. ObjectBytes defaults
	// to 256 MiB here, since not every List can be read in parts.
	Limits catalog.Limits

	cluster manifest.Cluster
}

func (o *Objects) store() *store.Store { return &o.cluster.Store }

// configured returns the cluster, with the present settings.
func (o *Objects) configured() *manifest.Cluster {
	o.cluster.DefaultNamespace, o.cluster.Store.Limits = o.DefaultNamespace, o.Limits
	return &o.cluster
}

// Add adds typed or unstructured objects, and the items of lists, each in place of any
// of its kind and name. It keeps typed objects without copying them, and ignores other kinds.
func (o *Objects) Add(objects ...runtime.Object) {
	for _, object := range objects {
		o.configured().Add(object)
	}
}

// Apply adds objects as the API server would apply them: each takes the UID, age and
// status of the one that it replaces, and a new one has none. The objects are not modified.
func (o *Objects) Apply(objects ...runtime.Object) {
	for _, object := range objects {
		o.configured().Apply(object)
	}
}

// Delete removes the objects of the same kinds and names, if there are any.
func (o *Objects) Delete(objects ...runtime.Object) {
	for _, object := range objects {
		o.configured().Delete(object)
	}
}

// Clone returns a copy, with the same errors and findings, that can be changed apart.
func (o *Objects) Clone() *Objects {
	clone := *o
	clone.cluster = o.cluster.Clone()
	return &clone
}

// Read adds the objects of a JSON or YAML stream: single ones, Lists or typed lists, as
// kubectl prints them or people write them, and those inside open-cluster-management policies
// and OpenShift Templates. A manifest is applied to the object of its name, as the API server would.
//
// File names the stream in errors. Read fails if the rest of the stream is lost, to bad syntax or
// a limit, or is of another cluster; one bad object is listed by Errors and costs nothing else.
func (o *Objects) Read(ctx context.Context, file string, r io.Reader) error {
	m := &Manifests{DefaultNamespace: o.DefaultNamespace, Limits: o.Limits}
	err := m.Read(ctx, file, r)
	return cmp.Or(err, o.ApplyManifests(m))
}

// ReadFolder reads the .yaml, .yml and .json files that are not hidden, in lexical order.
// Unlike Read, it passes over files about other things, whatever is wrong with them. It
// renders nothing: templates and kustomizations are among the InputFindings.
func (o *Objects) ReadFolder(ctx context.Context, f Folder) error {
	m := &Manifests{DefaultNamespace: o.DefaultNamespace, Limits: o.Limits}
	err := m.ReadFolder(ctx, f)
	return cmp.Or(err, o.ApplyManifests(m))
}

// ApplyManifests applies what has been read, in order, and does not modify it. It
// fails if an object has another UID than the one of its name, which means another cluster.
func (o *Objects) ApplyManifests(all ...*Manifests) error { return o.configured().ApplySets(all...) }

// Errors lists the objects that could not be read, in the order added.
func (o *Objects) Errors() []*ObjectError { return o.cluster.Errors }

// InputFindings returns what was seen but not added, or was defined twice. An error among
// them means that the objects may not be all. The Kind of each one's Cause says why.
func (o *Objects) InputFindings() []finding.Finding { return o.cluster.Findings }

// ImageSets returns the files that held an ImageSetConfiguration, in the order read.
func (o *Objects) ImageSets() []ImageSet { return o.cluster.ImageSets }

// Manifest returns where to edit an object that people declare. It reports false if
// the object was last defined by a cluster or a dump of one, and not by a manifest.
func (o *Objects) Manifest(object finding.Reference) (catalog.Position, bool) {
	return o.cluster.Manifest(object)
}

// Position returns where a file last defined an object, if one did.
func (o *Objects) Position(object finding.Reference) catalog.Position {
	return o.store().Position(object.Kind, object.Namespace, object.Name)
}

// OpenShiftVersion returns that of a ClusterVersion that was added or read, or "".
func (o *Objects) OpenShiftVersion() string { return o.cluster.OpenShiftVersion }

// Namespaces returns, sorted, those that have a Subscription, or a CSV that is no copy.
func (o *Objects) Namespaces() []string {
	return slices.DeleteFunc(o.store().AllNamespaces(), func(name string) bool {
		ns := o.store().In(name)
		return len(ns.Subscriptions)+len(ns.CSVs) == 0
	})
}

// Subscriptions returns those of a namespace, by name.
func (o *Objects) Subscriptions(namespace string) []*v1alpha1.Subscription {
	return store.ByName(o.store().In(namespace).Subscriptions)
}

// CatalogSources returns all of them, by namespace and name.
func (o *Objects) CatalogSources() []*v1alpha1.CatalogSource { return o.store().CatalogSources() }

// CatalogSpecs validates every CatalogSource, by namespace and name. One that
// could not be decoded has that as its Err.
func (o *Objects) CatalogSpecs() []CatalogSpec { return o.store().CatalogSpecs() }

// ValidateCatalogSource checks one CatalogSource, whatever it holds.
func ValidateCatalogSource(source *v1alpha1.CatalogSource) CatalogSpec {
	return store.ValidateCatalogSource(source)
}

// ConfigMapData returns a ConfigMap's data, or an error if it is absent or unreadable.
func (o *Objects) ConfigMapData(namespace, name string) (map[string]string, error) {
	return o.store().ConfigMapData(namespace, name)
}

// Request returns the state of one namespace, for the caller to add its policy
// and rules to. Of the catalogs it takes the namespace's own and, unless an
// OperatorGroup there excludes them, those of the global namespace.
func (o *Objects) Request(namespace string, catalogs []catalog.View, globalNamespaces ...string) resolver.Request {
	return o.store().Request(namespace, catalogs, globalNamespaces...)
}
