package check_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver/check"
)

var (
	worldVersions = []string{"4.18", "4.19"}
	worldCatalogs = []catalog.ID{{Namespace: "olm", Name: "main"}, {Name: "main"}}
)

// world is a generated cluster, with a catalog for each of worldVersions that serves both OLMs.
type world struct {
	properties map[string]string // by bundle, as JSON
	catalogs   map[string]string // by version
	ownOnly    map[string]bool   // by namespace: its group targets only itself
	operators  []*operator
}

// operator is a Subscription or, with no namespace, a ClusterExtension.
type operator struct {
	namespace, name, pkg, channel, installed string
}

func newWorld(seed uint64) *world {
	const packages, releases = 5, 4
	r := rand.New(rand.NewPCG(seed, 0))
	w := &world{properties: map[string]string{}, catalogs: map[string]string{}, ownOnly: map[string]bool{"east": r.IntN(2) == 0, "west": r.IntN(4) > 0}}
	for p := range packages {
		pkg := fmt.Sprint("p", p)
		for v := 1; v <= releases; v++ {
			w.properties[bundleName(pkg, v)] = randomProperties(r, p, v)
		}
		split := 1 + r.IntN(releases-1)
		for i, version := range worldVersions {
			w.catalogs[version] += fmt.Sprintf(`{"schema": "olm.package", "name": %q, "defaultChannel": "new"}`+"\n", pkg)
			first := split + 1
			if i == 0 || r.IntN(2) == 0 {
				first, w.catalogs[version] = 1, w.catalogs[version]+channel(pkg, "old", 1, split)
			}
			w.catalogs[version] += channel(pkg, "new", split+1, min(split+1+i, releases))
			for v := first; v <= min(split+1+i, releases); v++ {
				w.catalogs[version] += fmt.Sprintf(`{"schema": "olm.bundle", "package": %q, "name": %q, "image": "registry.example/%[1]s:%[3]d", "properties": [%s]}`+"\n",
					pkg, bundleName(pkg, v), v, w.properties[bundleName(pkg, v)])
			}
		}
		if r.IntN(4) > 0 {
			o := &operator{namespace: []string{"east", "west", ""}[r.IntN(3)], name: pkg, pkg: pkg, channel: []string{"old", "new"}[r.IntN(2)]}
			if r.IntN(4) > 0 {
				o.installed = bundleName(pkg, 1+r.IntN(split))
			}
			w.operators = append(w.operators, o)
		}
	}
	return w
}

func bundleName(pkg string, v int) string { return fmt.Sprintf("%s.v%d.0.0", pkg, v) }

func channel(pkg, name string, first, last int) string {
	var entries []string
	for v := first; v <= last; v++ {
		entries = append(entries, fmt.Sprintf(`{"name": %q, "replaces": %q}`, bundleName(pkg, v), bundleName(pkg, v-1)))
	}
	return fmt.Sprintf(`{"schema": "olm.channel", "package": %q, "name": %q, "entries": [%s]}`+"\n", pkg, name, strings.Join(entries, ", "))
}

func randomProperties(r *rand.Rand, p, v int) string {
	mode := func(name string) string { return fmt.Sprintf(`{"type": %q, "supported": %t}`, name, r.IntN(14) > 0) }
	kube := []string{"1.32.0", "1.20.0"}[min(r.IntN(14), 1)]
	properties := []string{
		fmt.Sprintf(`{"type": "olm.package", "value": {"packageName": "p%d", "version": "%d.0.0"}}`, p, v),
		fmt.Sprintf(`{"type": "olm.gvk", "value": {"group": "example.com", "version": "v1", "kind": "K%d"}}`, p),
		fmt.Sprintf(`{"type": "olm.csv.metadata", "value": {"minKubeVersion": %q, "installModes": [%s, %s]}}`, kube, mode("OwnNamespace"), mode("AllNamespaces")),
	}
	if v > 1 && p > 0 && r.IntN(8) == 0 {
		properties = append(properties, fmt.Sprintf(`{"type": "olm.package.required", "value": {"packageName": "p%d", "versionRange": ">=1.0.0"}}`, r.IntN(p)))
	}
	if v < 3 && r.IntN(6) == 0 {
		properties = append(properties, `{"type": "olm.maxOpenShiftVersion", "value": "4.18"}`)
	}
	return strings.Join(properties, ", ")
}

// object is one of a dump. Its manifest leaves out what the cluster has added.
type object struct {
	kind, group, namespace, name, annotations, spec, status string
}

func (o object) text(stored bool) string {
	metadata, status := fmt.Sprintf("name: %s, namespace: %q, annotations: {%s}", o.name, o.namespace, o.annotations), ""
	if stored {
		metadata, status = metadata+fmt.Sprintf(`, uid: %s-%s-%s, creationTimestamp: "2026-01-01T00:00:00Z"`, o.kind, o.namespace, o.name), ", status: {"+o.status+"}"
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {%s}, spec: {%s}%s}", o.group, o.kind, metadata, o.spec, status)
}

const csvKind = "ClusterServiceVersion"

func (w *world) dump() []object {
	const v0, v1 = "operators.coreos.com/v1alpha1", "olm.operatorframework.io/v1"
	objects := []object{
		{kind: "CatalogSource", group: v0, namespace: "olm", name: "main", spec: "sourceType: grpc, image: registry.example/main", status: "connectionState: {lastObservedState: READY}"},
		{kind: "ClusterCatalog", group: v1, name: "main", spec: "source: {type: Image, image: {ref: registry.example/main}}", status: `conditions: [{type: Serving, status: "True"}]`},
	}
	for _, namespace := range []string{"east", "west"} {
		group := object{kind: "OperatorGroup", group: "operators.coreos.com/v1", namespace: namespace, name: "group"}
		if w.ownOnly[namespace] {
			group.spec = "targetNamespaces: [" + namespace + "]"
		}
		objects = append(objects, group)
	}
	for _, o := range w.operators {
		_, version, _ := strings.Cut(o.installed, ".v")
		if o.namespace == "" {
			e := object{kind: "ClusterExtension", group: v1, name: o.name}
			e.spec = fmt.Sprintf("namespace: extensions, source: {sourceType: Catalog, catalog: {packageName: %s, channels: [%s]}}", o.pkg, o.channel)
			if o.installed != "" {
				e.status = fmt.Sprintf("install: {bundle: {name: %s, version: %s}}", o.installed, version)
			}
			objects = append(objects, e)
			continue
		}
		objects = append(objects, object{
			kind: "Subscription", group: v0, namespace: o.namespace, name: o.name,
			spec: fmt.Sprintf("name: %s, channel: %s, source: main, sourceNamespace: olm", o.pkg, o.channel), status: fmt.Sprintf("installedCSV: %q", o.installed),
		})
		if o.installed != "" {
			objects = append(objects, object{
				kind: csvKind, group: v0, namespace: o.namespace, name: o.installed, spec: "version: " + version, status: "phase: Succeeded",
				annotations: fmt.Sprintf("operatorframework.io/properties: %q", `{"properties": [`+w.properties[o.installed]+`]}`),
			})
		}
	}
	return objects
}

func (w *world) operator(namespace, name string) *operator {
	return w.operators[slices.IndexFunc(w.operators, func(o *operator) bool { return o.namespace == namespace && o.name == name })]
}

func (w *world) source(version string) fbc.Source {
	return fbc.Source{FS: fstest.MapFS{"catalog.json": {Data: []byte(w.catalogs[version])}}}
}

func (w *world) views(t *testing.T, version string) (views []catalog.View) {
	t.Helper()
	for _, id := range worldCatalogs {
		snapshot, err := w.source(version).Snapshot(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		views = append(views, catalog.View{ID: id, Snapshot: snapshot})
	}
	return views
}

// cluster is the world on a version, with other documents in place of its dump if any are given.
func (w *world) cluster(t *testing.T, version string, documents ...string) check.Cluster {
	t.Helper()
	if documents == nil {
		documents = textsOf(w.dump(), true)
	}
	return check.Cluster{Objects: objectsOf(t, documents...), Catalogs: w.views(t, version), OpenShiftVersion: version, GlobalNamespaces: []string{"olm"}}
}

func textsOf(objects []object, stored bool) (texts []string) {
	for _, o := range objects {
		texts = append(texts, o.text(stored))
	}
	return texts
}
