package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestSecretsAreNeverPrinted(t *testing.T) {
	refusing := httptest.NewServer(http.NotFoundHandler())
	defer refusing.Close()
	at := "admin:hunter2@" + refusing.Listener.Addr().String()
	cluster := tempFile(t, fmt.Sprintf(`apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {name: c, namespace: olm}
spec: {sourceType: grpc, address: '%[1]s', image: '%[1]s/c:1'}
status: {message: 'cannot dial %[1]s', connectionState: {address: '%[1]s', lastObservedState: TRANSIENT_FAILURE}}
---
{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource, metadata: {name: i, namespace: olm}, spec: {sourceType: grpc, image: '%[1]s/c:1'}}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: s
  namespace: shop
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"config":{"env":[{"name":"A","value":"hunter2"}]}}}'}
spec: {name: ledger, source: c, sourceNamespace: olm, config: {env: [{name: A, value: hunter2}]}}
status: {conditions: [{type: ResolutionFailed, status: "True", message: 'dial tcp: lookup %[1]s failed'}]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: t, namespace: shop}
spec: {name: gauge, source: c, sourceNamespace: olm, config: {env: [{name: A, value: [hunter2]}, A=hunter2]}}
`, at))
	runs := [][]string{
		{"--catalog", "a/b=http://" + at + "/c?token=hunter2"}, {"--catalog", "a/b=grpc://" + at}, {"--catalog", "a/b=docker://" + at + "/c"},
		{"--catalog", "a/b=ftp://" + at}, {"--catalog", "a/b=" + at}, {"--catalog", "http://" + at}, {"-f", cluster, "http://" + at},
		{"-f", "http://" + at}, {"-f", cluster, "--catalog", "http://" + at + "/c?token=hunter2"}, {"-o", "http://" + at},
	}
	for format := range checkFormats {
		runs = append(runs, []string{"-f", cluster, "--connect", "-o", format}, []string{"-f", cluster, "--catalog", "olm/c=" + sampleCatalog, "-o", format})
	}
	for _, args := range runs {
		if got := runCheck(t, args...); strings.Contains(got.Stdout+got.Stderr, "hunter2") || got.Stdout+got.Stderr == "" {
			t.Errorf("%q printed:\n%s%s", args, got.Stdout, got.Stderr)
		}
	}
}
