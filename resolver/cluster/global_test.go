package cluster

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

const clusterVersionCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterversions.config.openshift.io}
spec:
  group: config.openshift.io
  scope: Cluster
  names: {kind: ClusterVersion, plural: clusterversions}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`

func TestOneNamespaceIsGlobal(t *testing.T) {
	c := clustertest.Start(t).Site(t) // a server of its own, since it becomes OpenShift
	for _, namespace := range []string{"olm", "openshift-marketplace"} {
		c.AddNamespace(namespace)
		c.Createf(clustertest.Object, "CatalogSource", namespace, "shop", "", "sourceType: configmap, configMap: shop")
	}
	visible := func(catalogs *Catalogs) string {
		n, err := catalogs.read(t.Context(), c.Client, c.Local, nil)
		if err != nil {
			return err.Error()
		}
		var ids []string
		for _, view := range n.request.Catalogs {
			ids = append(ids, view.ID.String())
		}
		return fmt.Sprint(ids)
	}
	expect := func(when string, reader client.Reader, global []string, want string) *Catalogs {
		t.Helper()
		catalogs := NewCatalogs(reader, CatalogOptions{GlobalNamespaces: global})
		t.Cleanup(catalogs.Close)
		if got := visible(catalogs); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", when, got, want)
		}
		return catalogs
	}

	running := expect("on Kubernetes", c.Client, nil, "[olm/shop]")
	c.Create(t, clusterVersionCRD)
	c.Await(func() string {
		_, err := list(t.Context(), c.Client, clusterVersionKind, "")
		return fmt.Sprint("error: ", err)
	}, "error: <nil>")
	expect("with a CRD that a tenant's bundle could bring", c.Client, nil, "[olm/shop]")

	c.Must(c.Client.Create(t.Context(), clustertest.Named(clusterVersionKind, "", "version")))
	expect("on OpenShift", c.Client, nil, "[openshift-marketplace/shop]")
	expect("with one named", c.Client, []string{"olm"}, "[olm/shop]")
	expect("with none", c.Client, []string{}, "[]")
	if got := visible(running); got != "[olm/shop]" {
		t.Errorf("a running program changed to %s", got)
	}

	config, _ := c.User(t, "nobody")
	refused, err := client.New(config, client.Options{})
	c.Must(err)
	expect("without the right to know", refused, nil, "name the global namespace")
}
