package cluster

import (
	"fmt"
	"strings"
	"testing"

	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

var apiServer clustertest.Shared

func TestMain(m *testing.M) { apiServer.Main(m) }

func TestCurrentSeesWhatAWatchHasNot(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	s, catalogs := c.Serve(clustertest.Package("cart", 1)), NewCatalogs(c.Client, CatalogOptions{GlobalNamespaces: []string{c.Global}})
	defer catalogs.Close()
	for _, step := range []struct {
		name   string
		change func()
		want   bool
	}{
		{"created", func() { c.AddCatalog(c.Global, "shop", s) }, false},
		{"given a status", func() { c.Patch(clustertest.CatalogSource, c.Global, "shop", `{"status": {"message": "new"}}`) }, true},
		{"edited", func() { c.Patch(clustertest.CatalogSource, c.Global, "shop", `{"spec": {"priority": 1}}`) }, false},
		{"created again", func() { c.Delete(clustertest.CatalogSource, c.Global, "shop"); c.AddCatalog(c.Global, "shop", s) }, false},
	} {
		seen, err := catalogs.read(t.Context(), c.Client, c.Local, nil)
		c.Must(err)
		step.change()
		if got, err := catalogs.current(t.Context(), seen); got != step.want || err != nil {
			t.Errorf("catalog %s: current = %v, %v", step.name, got, err)
		}
	}
}

func TestInformersKeepLittle(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	c.AddCSV(c.Local, "real", "annotations: {alm-examples: ballast}", "version: 1.0.0, description: ballast")
	c.AddCSV(c.Local, "annotated", "annotations: {olm.operatorNamespace: ballast}", "version: 2.0.0")
	c.AddCSV(c.Local, "labelled", "labels: {olm.copiedFrom: ballast}")
	c.Createf("apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: %s, name: map, labels: {team: blue}, annotations: {note: mine}}\ndata: {a: ballast}", c.Local)
	const planSpec = "approval: Manual, approved: false, clusterServiceVersionNames: []"
	c.Createf(clustertest.Object, "InstallPlan", c.Local, "own", `labels: {bulkhead/managed: "true"}`, planSpec)
	c.Patch(clustertest.InstallPlan, c.Local, "own", `{"status": {"phase": "Complete", "catalogSources": [], "plan": [{"resolving": "ballast", "status": "Created", "resource": {"group": "", "version": "", "kind": "", "name": "", "sourceName": "", "sourceNamespace": ""}}]}}`)

	informers, err := ctrlcache.New(c.Config, InformerOptions())
	c.Must(err)
	stopped := make(chan error, 1)
	go func() { stopped <- informers.Start(t.Context()) }()
	t.Cleanup(func() { c.Must(<-stopped) })
	informers.WaitForCacheSync(t.Context())

	csvs, err := list(t.Context(), informers, clustertest.CSV, c.Local)
	c.Must(err)
	plans, err := list(t.Context(), informers, clustertest.InstallPlan, c.Local)
	c.Must(err)
	configMap := metadataOf(configMapKind)
	c.Must(informers.Get(t.Context(), client.ObjectKey{Namespace: c.Local, Name: "map"}, configMap))
	if configMap.Labels["team"] != "blue" || configMap.Annotations["note"] != "mine" {
		t.Errorf("the importer's read of a ConfigMap's metadata gives %+v", configMap.ObjectMeta)
	}
	kept := fmt.Sprint(csvs, plans, configMap)
	for part, want := range map[string]bool{
		"1.0.0": true, "annotated": true, "Complete": true,
		"ballast": false, "2.0.0": false, "labelled": false, "managedFields": false,
	} {
		if strings.Contains(kept, part) != want {
			t.Errorf("keeping %q should be %v: %s", part, want, kept)
		}
	}
}
