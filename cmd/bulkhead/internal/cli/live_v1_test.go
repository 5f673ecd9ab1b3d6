package cli

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

const catalogdObjects = `
{apiVersion: v1, kind: Namespace, metadata: {name: olmv1-system}}
---
apiVersion: v1
kind: Node
metadata: {name: node}
status: {addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}
---
apiVersion: v1
kind: Service
metadata: {name: catalogd-service, namespace: olmv1-system}
spec: {selector: {olm.catalogSource: catalogd}, ports: [{port: 443, targetPort: 8443}]}
`

// catalogdWebhook names the authority for catalogd's certificate. It has no rules, so it is never called.
func catalogdWebhook(authority []byte) string {
	return fmt.Sprintf(`---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: catalogd-mutating-webhook-configuration}
webhooks:
- {name: inject.olm.example, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: %s, service: {namespace: olmv1-system, name: catalogd-service}}}
`, base64.StdEncoding.EncodeToString(authority))
}

func TestLiveClusterWithCatalogd(t *testing.T) {
	const host = "catalogd-service.olmv1-system.svc"
	certificate, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	server := clustertest.Start(t)
	catalogd := clustertest.Catalogd(t, strings.ReplaceAll(liveCatalog, "OwnNamespace", "AllNamespaces"))
	catalogd.TLS = &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(certificate, key))}}
	catalogd.StartTLS()
	kubelet := startKubelet(t, map[string]string{"olmv1-system/catalogd-pod:8443": catalogd.Listener.Addr().String()})
	server.Create(t, fmt.Sprintf(catalogdObjects, kubelet)+catalogPod("olmv1-system", "catalogd", 8443)+
		grant("reader", "", `{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}, {apiGroups: [""], resources: [pods/portforward], verbs: [create]}`))
	_, reader := server.User(t, "reader")
	check := func() outcome { return runBulkhead(t, "check", "--kubeconfig", reader) }

	before := check()
	wantNone(t, before, "Extension", "ClusterCatalog")
	for _, request := range server.Requests(t, "reader") {
		if strings.Contains(request.RequestURI, "/clusterextensions") {
			t.Errorf("a cluster without OLM v1 was asked %s", request.RequestURI)
		}
	}

	server.ServeV1(t)
	server.Create(t, clustertest.ClusterCatalog("https://"+host)+clustertest.ClusterExtension("ledger", "channels: [stable]"))
	wantOutcome(t, check(), exitFound, "certificate cannot be verified")

	other, _, _ := cert.GenerateSelfSignedCertKey(host, nil, nil)
	server.Create(t, catalogdWebhook(other))
	wantOutcome(t, check(), exitFound, "unknown authority")

	if err := server.Client.Delete(t.Context(), clustertest.Decode(t, catalogdWebhook(other))[0]); err != nil {
		t.Fatal(err)
	}
	server.Create(t, catalogdWebhook(certificate))
	wantOutcome(t, check(), exitOK, "install ledger 2.0.0")
	for _, request := range server.Requests(t, "reader") {
		if strings.Contains(request.RequestURI, "/secrets") {
			t.Errorf("it asked for %s", request.RequestURI)
		}
	}
}
