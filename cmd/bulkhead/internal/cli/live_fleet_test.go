package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

const waitingPlan = `---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata: {name: install-1, namespace: shop}
spec: {approval: Manual, approved: false, clusterServiceVersionNames: [ledger.v2.0.0]}
status: {phase: RequiresApproval, catalogSources: []}
`

// Both clusters run one catalog image, so its content is read once; the third accepts connections and never answers.
func TestLiveClustersBesideOneThatHangs(t *testing.T) {
	const digest = `containerStatuses: [{name: registry-server, image: i, imageID: "registry.example/catalog@sha256:0a", ready: true, restartCount: 0}], phase:`
	pod := (&clustertest.Site{T: t}).Serve(liveCatalog)
	kubelet := startKubelet(t, map[string]string{"olm/served-pod:50051": pod.Address})
	objects, _, _ := strings.Cut(fmt.Sprintf(liveCluster, kubelet), "---\napiVersion: v1\nkind: Service")
	objects = strings.Replace(objects, "currentCSV: ledger.v1.0.0,", "currentCSV: ledger.v2.0.0, installPlanRef: {name: install-1, namespace: shop},", 1)
	objects += waitingPlan + catalogSource("served", "127.0.0.1:1/absent") + strings.Replace(catalogPod("olm", "served", 50051), "phase:", digest, 1)

	config := clientcmdapi.NewConfig()
	for _, name := range []string{"east", "west"} {
		server := clustertest.Start(t)
		server.Create(t, objects)
		own := must(clientcmd.LoadFromFile(server.Kubeconfig))
		context := own.Contexts[own.CurrentContext]
		config.Clusters[name], config.AuthInfos[name] = own.Clusters[context.Cluster], own.AuthInfos[context.AuthInfo]
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer hung.Close()
	config.Clusters["lab"], config.Contexts["lab"] = &clientcmdapi.Cluster{Server: hung.URL}, &clientcmdapi.Context{Cluster: "lab"}
	t.Setenv("KUBECONFIG", tempFile(t, string(must(clientcmd.Write(*config)))))

	got := runBulkhead(t, "check", "--context", "east", "--context", "lab", "--context", "west", "--request-timeout", "10s")
	wantOutcome(t, got, exitFound, "[NotRead] in: lab", "[UnsupportedInstallMode] in: east and west",
		"run: kubectl --context east -n shop patch", "run: kubectl --context west -n shop patch",
		"3 clusters, 4 operators: 2 with errors, 2 waiting for approval; 1 other error")
	if told, reads := strings.Count(got.Stdout, "[UnsupportedInstallMode]"), pod.Reads.Load(); told != 1 || reads != 1 {
		t.Errorf("the shared fault is told %d times, and the catalog was read %d times", told, reads)
	}
}
