package main

import (
	"fmt"
	"strings"
	"testing"

	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestInformersKeepLittle(t *testing.T) {
	c := newCluster(t)
	c.addCSV(c.local, "real", "annotations: {alm-examples: ballast}", "version: 1.0.0, description: ballast")
	c.addCSV(c.local, "annotated", "annotations: {olm.operatorNamespace: ballast}", "version: 2.0.0")
	c.addCSV(c.local, "labelled", "labels: {olm.copiedFrom: ballast}")
	c.create("apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: %s, name: map, annotations: {a: ballast}}\ndata: {a: ballast}", c.local)
	const planSpec = "approval: Manual, approved: false, clusterServiceVersionNames: []"
	c.create(header, "InstallPlan", c.local, "foreign", "", planSpec)
	c.create(header, "InstallPlan", c.local, "own", `labels: {bulkhead/managed: "true"}`, planSpec)
	c.patch(installPlanKind, c.local, "own", `{"status": {"phase": "Complete", "catalogSources": ["ballast"]}}`)

	informers, err := ctrlcache.New(adminConfig, informerOptions())
	c.must(err)
	stopped := make(chan error, 1)
	go func() { stopped <- informers.Start(t.Context()) }()
	t.Cleanup(func() { c.must(<-stopped) })
	informers.WaitForCacheSync(t.Context())

	csvs, err := list(t.Context(), informers, csvKind, c.local)
	c.must(err)
	plans, err := list(t.Context(), informers, installPlanKind, c.local)
	c.must(err)
	configMap := configMapMetadata()
	c.must(informers.Get(t.Context(), client.ObjectKey{Namespace: c.local, Name: "map"}, configMap))
	kept := fmt.Sprint(csvs, plans, configMap)
	for part, want := range map[string]bool{
		"1.0.0": true, "annotated": true, "Complete": true,
		"ballast": false, "2.0.0": false, "labelled": false, "foreign": false, "managedFields": false,
	} {
		if strings.Contains(kept, part) != want {
			t.Errorf("keeping %q should be %v: %s", part, want, kept)
		}
	}
}
