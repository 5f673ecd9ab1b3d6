package cluster

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func TestPreviewOfAnExtension(t *testing.T) {
	const (
		ownOnly = "{type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}]}}"
		gauges  = "{type: olm.gvk, value: {group: example.com, version: v1, kind: Gauge}}"
	)
	server := clustertest.Start(t)
	catalogd := clustertest.Catalogd(t, strings.Join([]string{
		clustertest.Package("store", 2), clustertest.Package("cart", 1, "store"), clustertest.Package("till", 1, ownOnly), clustertest.Package("gauge", 1, gauges),
	}, "\n---\n"))
	catalogd.StartTLS()
	catalogs := NewCatalogs(server.Client, CatalogOptions{Sources: Sources{Catalogd: catalogd.Client()}})
	defer catalogs.Close()
	object := func(manifest string) client.Object { return clustertest.Decode(t, manifest)[0] }
	if _, err := catalogs.Preview(t.Context(), object(clustertest.ClusterExtension("store")), PreviewOptions{}); !errors.Is(err, errNoV1) {
		t.Errorf("without OLM v1: %v", err)
	}

	server.ServeV1(t)
	server.Create(t, clustertest.ClusterCatalog(catalogd.URL)+clustertest.ClusterExtension("store")+`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gauges.example.com}
spec: {group: example.com, scope: Namespaced, names: {kind: Gauge, plural: gauges}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`)
	for manifest, want := range map[string]string{
		clustertest.ClusterExtension("store", "version: 1.0.0"): "true store.v1 []",
		clustertest.ClusterExtension("store", "version: 9.0.0"): "false  [OutOfRange]",
		clustertest.ClusterExtension("cart"):                    "false  [UnsupportedDependency]",
		clustertest.ClusterExtension("till"):                    "false till.v1 [UnsupportedInstallMode]",
		clustertest.ClusterExtension("gauge"):                   "false gauge.v1 [APIOwnedElsewhere]",
	} {
		preview, err := catalogs.Preview(t.Context(), object(manifest), PreviewOptions{})
		if err != nil {
			t.Fatal(err)
		}
		choice, codes := "", []finding.Code{}
		if preview.OLMChoice != nil {
			choice = preview.OLMChoice.Name()
		}
		for _, f := range finding.Gaps(preview.Findings) {
			codes = append(codes, f.Code)
		}
		if got := fmt.Sprint(preview.WillWork, " ", choice, " ", codes); got != want {
			t.Errorf("%s: got %q, want %q", manifest, got, want)
		}
	}
	typed := &typedExtension{TypeMeta: metav1.TypeMeta{APIVersion: "olm.operatorframework.io/v1", Kind: "ClusterExtension"}, ObjectMeta: metav1.ObjectMeta{Name: "cart"}}
	typed.Spec.Source.Catalog.PackageName = "cart"
	if preview, err := catalogs.Preview(t.Context(), typed, PreviewOptions{}); err != nil || preview.WillWork || preview.Extension.Reason != extension.ReasonUnsupportedDependency {
		t.Errorf("a typed extension gives %+v, with error %v", preview, err)
	}
	preview, err := catalogs.Preview(t.Context(), nil, PreviewOptions{Delete: []client.Object{object(clustertest.ClusterCatalog(""))}})
	if err != nil || preview.WillWork || preview.Findings[0].Extension != "store" {
		t.Errorf("deleting the only catalog gives %+v, with error %v", preview, err)
	}
}

func TestPreviewOfAnExtensionSeesAPendingSubscription(t *testing.T) {
	dial := clustertest.Package("dial", 1, "{type: olm.gvk, value: {group: example.com, version: v1, kind: Dial}}")
	c := clustertest.Start(t).Site(t)
	catalogd := clustertest.Catalogd(t, dial)
	catalogd.StartTLS()
	c.ServeV1(t)
	c.Create(t, clustertest.ClusterCatalog(catalogd.URL))
	c.AddGroup(c.Local)
	c.AddCatalog(c.Global, "shop", c.Serve(dial))
	catalogs := NewCatalogs(c.Client, CatalogOptions{GlobalNamespaces: []string{c.Global}, Sources: Sources{Catalogd: catalogd.Client()}})
	defer catalogs.Close()
	answer := func() string {
		preview, err := catalogs.Preview(t.Context(), clustertest.Decode(t, clustertest.ClusterExtension("dial"))[0], PreviewOptions{})
		c.Must(err)
		return fmt.Sprint(preview.WillWork, summary(preview))
	}
	if got := answer(); got != "true" {
		t.Errorf("alone, got %q", got)
	}
	c.Subscribe("dial", c.Global, "shop", "installPlanApproval: Manual")
	c.Await(answer, "false", "APIOwnedElsewhere")
}

// typedExtension stands for OLM v1's own Go type.
type typedExtension struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Source struct {
			Catalog struct {
				PackageName string `json:"packageName"`
			} `json:"catalog"`
		} `json:"source"`
	} `json:"spec"`
}

func (e *typedExtension) DeepCopyObject() runtime.Object { return new(*e) }
