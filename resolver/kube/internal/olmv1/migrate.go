package olmv1

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/olmv0"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// move is a Subscription that an extension would replace.
type move struct {
	subscription *v1alpha1.Subscription
	spec         resolver.Subscription
	position     catalog.Position
	resolution   *olmv0.Resolution
	// csv is what it has installed, or nil.
	csv *catalog.Bundle
	// catalog stands for its own, which source describes as far as the input has it.
	catalog extension.Catalog
	source  store.CatalogSpec
	// alsoIn names the other namespaces that have its package.
	alsoIn []string
}

// migrate adds to a request an extension for each subscription, and a catalog for each of their catalogs.
func migrate(objects *store.Store, request extension.Request, resolutions []olmv0.Resolution) (extension.Request, map[string]*move) {
	var all []*move
	names, catalogNames, packages := map[string]int{}, map[string]int{}, map[string][]string{}
	sources := map[catalog.ID]store.CatalogSpec{}
	for _, spec := range objects.CatalogSpecs() {
		sources[spec.ID] = spec
	}
	catalogs := map[catalog.ID]*extension.Catalog{}
	for i := range resolutions {
		r := &resolutions[i]
		namespace := r.Request.Namespace
		for _, s := range r.Request.Subscriptions {
			entry := objects.In(namespace).Subscriptions[s.Name]
			v, _ := r.Result.Verdict(s.Name)
			all = append(all, &move{subscription: entry.Object, spec: s, position: entry.Position, resolution: r, csv: v.Installed, source: sources[s.Catalog]})
			names[s.Name]++
			packages[s.Package] = append(packages[s.Package], namespace)
			if i := slices.IndexFunc(r.Request.Catalogs, func(view catalog.View) bool { return view.ID == s.Catalog }); i >= 0 && catalogs[s.Catalog] == nil {
				catalogs[s.Catalog] = &extension.Catalog{View: r.Request.Catalogs[i]}
				catalogNames[s.Catalog.Name]++
			}
		}
		for _, installed := range r.Request.Installed {
			packages[installed.Bundle.Package()] = append(packages[installed.Bundle.Package()], namespace)
		}
	}
	for _, e := range request.Extensions {
		names[e.Name]++
	}
	for _, c := range request.Catalogs {
		catalogNames[c.ID.Name]++
	}

	existing := request.Catalogs
	request.Catalogs, request.Extensions = slices.Clone(request.Catalogs), slices.Clone(request.Extensions)
	for _, id := range slices.SortedFunc(maps.Keys(catalogs), catalog.ID.Compare) {
		c := catalogs[id]
		c.ID = catalog.ID{Name: distinctName(id.Namespace, id.Name, catalogNames)}
		// Extensions with no selector will see it too, so it must not tie with a catalog of theirs, or outrank one.
		for _, other := range existing {
			c.Priority = min(c.Priority, other.Priority-1)
		}
		request.Catalogs = append(request.Catalogs, *c)
	}
	moves := map[string]*move{}
	for _, m := range all {
		namespace := m.subscription.Namespace
		if c := catalogs[m.spec.Catalog]; c != nil {
			m.catalog = *c
		} else {
			m.catalog.ID.Name = m.spec.Catalog.Name
		}
		if m.spec.Package != "" {
			m.alsoIn = slices.DeleteFunc(union(packages[m.spec.Package], nil), func(other string) bool { return other == namespace })
		}
		e := m.extension(distinctName(namespace, m.spec.Name, names))
		request.Extensions, moves[e.Name] = append(request.Extensions, e), m
	}
	slices.SortFunc(request.Extensions, func(a, b extension.Extension) int { return cmp.Compare(a.Name, b.Name) })
	return request, moves
}

// distinctName puts the namespace in front of a name that several have. It takes the result.
func distinctName(namespace, name string, uses map[string]int) string {
	if uses[name] <= 1 {
		return name
	}
	for uses[name] > 0 {
		name = text.ObjectName(namespace + "-" + name)
	}
	uses[name]++
	return name
}

func (m *move) manual() bool {
	return m.subscription.Spec != nil && m.subscription.Spec.InstallPlanApproval == v1alpha1.ApprovalManual
}

func (m *move) extension(name string) extension.Extension {
	e := extension.Extension{Name: name, Package: m.spec.Package, Version: m.spec.VersionRange, Selector: extension.Only(m.catalog.ID.Name), Err: m.spec.Err}
	channel, installed := m.spec.Channel, m.csv
	if m.catalog.Usable() {
		if p := m.catalog.Snapshot.Package(e.Package); p != nil {
			installed = cmp.Or(installed, p.Bundle(m.spec.InstalledCSV))
			if channel == "" && p.DefaultChannel() != nil {
				channel = p.DefaultChannel().Name()
			}
		}
	}
	if channel != "" {
		e.Channels = []string{channel}
	}
	if installed != nil {
		e = e.With(installed)
	}
	v, _ := m.resolution.Result.Verdict(m.spec.Name)
	if pinned := cmp.Or(installed, v.Bundle); m.manual() && pinned != nil {
		version, _ := pinned.Version()
		e.Version = extension.Pin(version)
	}
	return e
}

// handsOver names the CSVs that go with the subscription.
func (m *move) handsOver() []string {
	names := []string{m.spec.InstalledCSV, m.spec.CurrentCSV}
	for _, installed := range m.resolution.Request.Installed {
		if b := installed.Bundle; b.Package() == m.spec.Package || m.csv != nil && b.Name() == m.csv.Name() {
			names = append(names, b.Name())
		}
	}
	return names
}

func (m *move) catalogManifest() *unstructured.Unstructured {
	var c store.ClusterCatalog
	c.Kind, c.Name, c.Spec.Priority = store.ClusterCatalogKind, m.catalog.ID.Name, m.catalog.Priority
	c.Spec.Source.Type, c.Spec.Source.Image.Ref = "Image", m.source.Image
	if m.source.PollInterval > 0 && !strings.Contains(m.source.Image, "@") { // a digest may not be polled
		c.Spec.Source.Image.PollIntervalMinutes = max(1, int(m.source.PollInterval.Minutes()))
	}
	return manifestOf(&c)
}

func (m *move) manifest(e extension.Extension) *unstructured.Unstructured {
	var object store.ClusterExtension
	object.Kind, object.Name, object.Spec.Namespace, object.Spec.Source.SourceType = store.ExtensionKind, e.Name, m.subscription.Namespace, "Catalog"
	filter := &object.Spec.Source.Catalog
	filter.PackageName, filter.Version, filter.Channels, filter.Selector = e.Package, e.Version, e.Channels, e.Selector
	manifest := manifestOf(&object)
	// The CRD of OpenShift 4.18 to 4.22 requires an account to install with.
	_ = unstructured.SetNestedField(manifest.Object, text.ObjectName(e.Name+"-installer"), "spec", "serviceAccount", "name") // spec is an object
	return manifest
}

func manifestOf(object runtime.Object) *unstructured.Unstructured {
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // it has only plain fields
	manifest := &unstructured.Unstructured{Object: content}
	manifest.SetAPIVersion(store.ExtensionVersion().String())
	return manifest
}
