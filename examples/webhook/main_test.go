package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

var apiServer clustertest.Shared

func TestMain(m *testing.M) { apiServer.MainOr(m, main) }

// user applies objects, and hears the API server's warnings.
type user struct {
	*clustertest.Site
	client   client.Client
	warnings []string
}

func (u *user) HandleWarningHeader(_ int, _, text string) { u.warnings = append(u.warnings, text) }

func (u *user) reply(err error) string {
	defer func() { u.warnings = nil }()
	return fmt.Sprintf("error: %v; warnings: %q", err, u.warnings)
}

// propose observes the reply to a dry run of a new subscription.
func (u *user) propose(name, source string, metadata ...string) func() string {
	return func() string {
		manifest := fmt.Sprintf(clustertest.Object, "Subscription", u.Local, name, strings.Join(metadata, ", "), fmt.Sprintf("name: %s, sourceNamespace: %s, source: %s", name, u.Global, source))
		return u.reply(u.client.Create(u.Context(), clustertest.Decode(u, manifest)[0], client.DryRunAll))
	}
}

// editStore observes the reply to a dry run of a patch to the subscription "store".
func (u *user) editStore(patch string) func() string {
	return func() string {
		return u.reply(u.client.Patch(u.Context(), clustertest.Named(clustertest.Subscription, u.Local, "store"), client.RawPatch(types.MergePatchType, []byte(patch)), client.DryRunAll))
	}
}

func TestWebhook(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	c.AddGroup(c.Local)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1), clustertest.Package("store", 2),
		clustertest.Package("legacy", 1, `{type: olm.package.required, value: {packageName: store, versionRange: "<2.0.0"}}`),
		clustertest.Package("future", 1, "{type: olm.csv.metadata, value: {minKubeVersion: 1.999.0, installModes: [{type: AllNamespaces, supported: true}]}}")))
	c.Subscribe("store", c.Global, "shop")

	rbac, err := os.ReadFile("../controller/rbac.yaml")
	c.Must(err)
	c.Create(t, string(rbac))
	c.Createf(`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: webhook}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bulkhead-reader}
subjects: [{kind: User, name: webhook}]`)
	_, kubeconfig := c.User(t, "webhook")
	installed := envtest.WebhookInstallOptions{Paths: []string{"webhook.yaml"}, LocalServingHost: "127.0.0.1", MaxTime: clustertest.Patience}
	c.Must(installed.Install(c.Config))
	t.Cleanup(func() {
		c.Must(errors.Join(installed.Cleanup(), c.Client.Delete(context.Background(), installed.ValidatingWebhooks[0])))
	})
	flags := []string{"-kubeconfig", kubeconfig, "-global-namespace", c.Global,
		"-host", installed.LocalServingHost, "-port", fmt.Sprint(installed.LocalServingPort), "-cert-dir", installed.LocalServingCertDir}

	u, config := &user{Site: c}, rest.CopyConfig(c.Config)
	config.WarningHandler, config.WarningHandlerWithContext = u, nil
	u.client, err = client.New(config, client.Options{})
	c.Must(err)
	const admitted, silently = "error: <nil>;", "error: <nil>; warnings: []"

	warning := clustertest.Run(t, flags...)
	c.Await(u.propose("carr", "shop"), admitted, "carr: PackageNotFound", "next: ", "store: RefusedByOLM")
	c.Await(u.propose("legacy", "shop"), admitted, "store would become Install", "store.v1")
	c.Await(u.propose("cart", "shop"), silently)
	warning.Stop()

	clustertest.Run(t, append(flags, "-refuse")...)
	c.Await(u.propose("carr", "shop"), "denied the request: carr: PackageNotFound")
	c.Await(u.propose("future", "shop"), "denied the request: future: KubeVersion", "1.999.0")
	c.Await(u.propose("cart", "shop"), silently)
	c.Await(u.propose("future", "shop", "annotations: {olm.generated-by: install-abcde}"), admitted, "future: KubeVersion")
	c.Await(u.editStore(`{"spec": {"channel": "beta"}}`), admitted, "store: ChannelNotFound")
	c.Await(u.editStore(`{"spec": {"config": {"resources": {"limits": {"cpu": "1e1.5"}}}}}`), admitted, "was not checked")

	// An outage is no reason to refuse, and a new label no reason to look.
	dead := c.Serve(clustertest.Package("gauge", 1))
	dead.Stop()
	c.AddCatalog(c.Global, "dead", dead)
	c.Await(u.propose("gauge", "dead"), admitted, "gauge: CatalogUnavailable")
	c.Delete(clustertest.CatalogSource, c.Global, "shop")
	c.Await(u.editStore(`{"spec": {"channel": "stable"}}`), admitted, "store: CatalogNotFound")
	if got := u.editStore(`{"metadata": {"labels": {"touched": "yes"}}}`)(); got != silently {
		t.Errorf("a new label got the reply %s", got)
	}
}
