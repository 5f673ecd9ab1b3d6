package cli

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
)

const liveCatalog = `
{schema: olm.package, name: ledger, defaultChannel: stable}
---
{schema: olm.channel, package: ledger, name: stable, entries: [{name: ledger.v1.0.0}, {name: ledger.v2.0.0, replaces: ledger.v1.0.0}]}
---
{schema: olm.channel, package: ledger, name: next, entries: [{name: ledger.v3.0.0, replaces: ledger.v1.0.0}]}
---
{schema: olm.bundle, package: ledger, name: ledger.v1.0.0, image: registry.example/ledger:1, properties: [{type: olm.package, value: {packageName: ledger, version: 1.0.0}}]}
---
schema: olm.bundle
package: ledger
name: ledger.v2.0.0
image: registry.example/ledger:2
properties:
- {type: olm.package, value: {packageName: ledger, version: 2.0.0}}
- {type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}]}}
---
schema: olm.bundle
package: ledger
name: ledger.v3.0.0
image: registry.example/ledger:3
properties:
- {type: olm.package, value: {packageName: ledger, version: 3.0.0}}
- {type: olm.csv.metadata, value: {minKubeVersion: 1.99.0, installModes: [{type: OwnNamespace, supported: true}]}}
`

const ledgerSubscription = `
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: ledger, namespace: shop}
spec: {name: ledger, channel: stable, source: served, sourceNamespace: olm}
`

const liveCluster = `
{apiVersion: v1, kind: Namespace, metadata: {name: olm}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: wide}}
---
apiVersion: v1
kind: Node
metadata: {name: node}
status: {addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}
---
{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: own, namespace: shop}, spec: {targetNamespaces: [shop]}}
---
{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: all, namespace: wide}}
---` + ledgerSubscription + `status: {installedCSV: ledger.v1.0.0, currentCSV: ledger.v1.0.0, lastUpdated: "2026-01-01T00:00:00Z"}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: ledger.v1.0.0, namespace: shop}
spec: {version: 1.0.0, displayName: Ledger, install: {strategy: deployment}}
status: {phase: Succeeded}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: ledger, namespace: wide}
spec: {name: ledger, source: served, sourceNamespace: olm}
---
apiVersion: v1
kind: Service
metadata: {name: addressed, namespace: wide}
spec: {selector: {olm.catalogSource: other}, ports: [{port: 80, targetPort: grpc}]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {name: addressed, namespace: wide}
spec: {sourceType: grpc, address: "addressed.wide.svc:80"}
`

func catalogSource(name, image string) string {
	return fmt.Sprintf("---\n{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource, metadata: {name: %s, namespace: olm}, spec: {sourceType: grpc, image: %q}}\n", name, image)
}

func catalogPod(namespace, catalog string, port int) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Pod
metadata: {name: %[2]s-pod, namespace: %[1]s, labels: {olm.catalogSource: %[2]s}}
spec: {nodeName: node, containers: [{name: server, image: registry.example/server, ports: [{name: grpc, containerPort: %[3]d}]}]}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
`, namespace, catalog, port)
}

// grant gives a user the rules in a namespace, or in all if it is "".
func grant(user, namespace, rules string) string {
	kind := "Role"
	if namespace == "" {
		kind = "ClusterRole"
	}
	return fmt.Sprintf(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]s, metadata: {name: %[2]s, namespace: %[3]q}, rules: [%[4]s]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: %[1]sBinding
metadata: {name: %[2]s, namespace: %[3]q}
roleRef: {kind: %[1]s, name: %[2]s}
subjects: [{kind: User, name: %[2]s}]
`, kind, user, namespace, rules)
}

const openShift = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterversions.config.openshift.io}
spec:
  group: config.openshift.io
  scope: Cluster
  names: {kind: ClusterVersion, plural: clusterversions}
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

func TestLiveCluster(t *testing.T) {
	server := clustertest.Start(t)
	pod := registrytest.Serve(t, fstest.MapFS{"catalog.yaml": {Data: []byte(liveCatalog)}})
	image, _ := pushCatalog(t, []byte(liveCatalog))
	kubelet := startKubelet(t, map[string]string{"olm/served-pod:50051": pod.Address, "wide/other-pod:7000": pod.Address})
	const olmKinds = `{apiGroups: [operators.coreos.com], resources: ["*"], verbs: [list]}`
	server.Create(t, fmt.Sprintf(liveCluster, kubelet)+
		catalogSource("served", image+"-absent")+catalogPod("olm", "served", 50051)+catalogPod("wide", "other", 7000)+
		catalogSource("pulled", image)+catalogSource("deaf", image)+catalogPod("olm", "deaf", 50051)+
		grant("reader", "", `{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}, {apiGroups: [""], resources: [pods/portforward], verbs: [create]}`)+
		grant("lister", "", `{apiGroups: ["*"], resources: ["*"], verbs: [list]}, {apiGroups: [""], resources: [pods/portforward], verbs: [create]}`)+
		grant("tenant", "shop", olmKinds)+grant("tenant", "olm", olmKinds))
	for i := range 120 { // more than a page
		server.Create(t, fmt.Sprintf(`{apiVersion: operators.coreos.com/v2, kind: OperatorCondition, metadata: {name: a%d, namespace: shop}}`, i))
	}
	_, reader := server.User(t, "reader")
	_, tenant := server.User(t, "tenant")
	_, stranger := server.User(t, "stranger")

	t.Run("the current context", func(t *testing.T) {
		t.Setenv("KUBECONFIG", reader)
		got := runBulkhead(t, "check")
		wantOutcome(t, got, exitFound,
			"shop/ledger upgrade ledger 1.0.0 -> 2.0.0 (stable in olm/served)", "[UnsupportedInstallMode]",
			"catalog olm/pulled was read from its source", "no pod of it is ready", "catalog olm/deaf was read from its source", "nothing listens in the pod",
			"2 subscriptions in 2 namespaces: 1 with errors, 1 to upgrade")
		wantNone(t, got, "olm/served was read", "addressed", "--openshift-version", "--kube-version", "no permission")
	})
	t.Run("a manifest on top, and the Kubernetes version", func(t *testing.T) {
		edit := tempFile(t, strings.Replace(ledgerSubscription, "stable", "next", 1))
		got := runBulkhead(t, "check", "--kubeconfig", reader, "-n", "shop", "-f", edit, "-o", "json")
		wantOutcome(t, got, exitFound, `"outcome": "Held", "installed": "ledger.v1.0.0"`, "needs Kubernetes 1.99.0", `"code": "KubeVersion"`)
		wantNone(t, got, "adopted", "differently")
	})
	t.Run("it only reads, in pages, and asks for no copies", func(t *testing.T) {
		var selectors, continued int
		for _, request := range server.Requests(t, "reader") {
			uri := must(url.Parse(request.RequestURI))
			if request.IsWrite() && !strings.HasSuffix(uri.Path, "/portforward") {
				t.Errorf("it wrote: %+v", request)
			}
			if strings.HasSuffix(uri.Path, "/clusterserviceversions") && uri.Query().Get("labelSelector") == "!olm.copiedFrom" {
				selectors++
			}
			if uri.Query().Has("continue") {
				continued++
			}
		}
		if selectors != 2 || continued != 2 {
			t.Errorf("two runs made %d lists without copies and %d of a second page", selectors, continued)
		}
	})
	t.Run("a WebSocket is refused, and SPDY is not", func(t *testing.T) {
		_, lister := server.User(t, "lister")
		got := runBulkhead(t, "check", "--kubeconfig", lister, "-n", "shop")
		wantOutcome(t, got, exitOK, "ledger 1.0.0 -> 2.0.0")
		wantNone(t, got, "olm/served was read")
	})
	t.Run("missing permissions", func(t *testing.T) {
		got := runBulkhead(t, "check", "--kubeconfig", tenant, "-n", "shop", "-o", "wide")
		wantOutcome(t, got, exitFound, "no permission to list Subscriptions in the cluster as a whole", "no permission to list CustomResourceDefinitions",
			"catalog olm/served cannot be read", "nor could its pod be read", "give --catalog olm/served=LOCATION")
		got = runBulkhead(t, "check", "--kubeconfig", tenant, "-n", "shop", "-o", "wide", "--catalog", "olm/served=docker://"+image)
		wantOutcome(t, got, exitOK, "1 subscription in 1 namespace: 1 to upgrade", "pods is forbidden")
		wantNone(t, got, "NotRead")
		t.Setenv("KUBECONFIG", inNamespace(t, tenant, "shop"))
		got = runBulkhead(t, "check", "--context", "", "--catalog", "olm/served=docker://"+image)
		wantOutcome(t, got, exitFound, "no permission to list Subscriptions in the cluster as a whole [NotRead]", "1 to upgrade")
		wantOutcome(t, runBulkhead(t, "check", "--kubeconfig", stranger), exitFailed, "listing subscriptions", "forbidden")
	})
	t.Run("the OpenShift version", func(t *testing.T) {
		server.Create(t, openShift)
		clustertest.Await(t, func() string {
			return fmt.Sprint(server.Client.Create(t.Context(), clustertest.Decode(t, `{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: probe}}`)[0]))
		}, "<nil>")
		server.Create(t, `{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, status: {desired: {version: 4.18.7}}}`)
		capped := tempFile(t, strings.Replace(liveCatalog, "version: 2.0.0}}", "version: 2.0.0}}\n- {type: olm.maxOpenShiftVersion, value: '4.18'}", 1))
		wantOutcome(t, runBulkhead(t, "check", "--kubeconfig", reader, "-n", "shop"), exitFound, "[CatalogNotFound]") // olm is global no more
		args := []string{"check", "-n", "shop", "--global-namespace", "olm", "--catalog", "olm/served=" + capped, "--fail-on", "warning"}
		wantOutcome(t, runBulkhead(t, append(args, "--kubeconfig", reader)...), exitFound, "[BlocksClusterUpgrade]", "4.19")
		wantOutcome(t, runBulkhead(t, append(args, "--kubeconfig", tenant, "-o", "wide")...), exitOK, "no permission to get clusterversions")
	})
}

// inNamespace returns a copy of a kubeconfig whose context has that namespace.
func inNamespace(t *testing.T, kubeconfig, namespace string) string {
	t.Helper()
	config := must(clientcmd.LoadFromFile(kubeconfig))
	config.Contexts[config.CurrentContext].Namespace = namespace
	return tempFile(t, string(must(clientcmd.Write(*config))))
}

func TestKubeconfigMistakes(t *testing.T) {
	wantOutcome(t, runBulkhead(t, "check"), exitFailed, "kubectl has no current context")
	wantOutcome(t, runBulkhead(t, "check", "--kubeconfig", "absent"), exitFailed, "absent: no such file")
	writeFile(t, os.Getenv("KUBECONFIG"), []byte(`{apiVersion: v1, kind: Config, contexts: [{name: prod, context: {cluster: c}}]}`))
	defer func() { _ = os.Remove(os.Getenv("KUBECONFIG")) }()
	wantOutcome(t, runBulkhead(t, "check", "--context", "porf"), exitFailed, "porf")
	wantOutcome(t, runBulkhead(t, "__complete", "check", "--context", ""), exitOK, "prod")
}
