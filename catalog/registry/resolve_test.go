package registry_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
	"github.com/bulkhead/bulkhead/resolver"
)

func TestResolvesAsFilesDo(t *testing.T) {
	files := os.DirFS("testdata")
	served := sourcetest.Read(t, registry.Source{Address: registrytest.Serve(t, files).Address, FetchMinKubeVersion: true})
	read := sourcetest.Read(t, fbc.Source{FS: files})
	id := catalog.ID{Namespace: "olm", Name: "shop"}

	for _, test := range []struct{ channel, startingCSV, installed, kube, want string }{
		{kube: "1.30.0", want: "Install cart.v2.0.0 db.v1.0.0"},
		{kube: "1.29.0", want: "Install cart.v1.0.0"},
		{kube: "1.30.0", channel: "old", want: "Install cart.v1.0.0"},
		{kube: "1.30.0", startingCSV: "cart.v1.1.0", want: "Blocked"},
		{kube: "1.30.0", installed: "1.1.0", want: "Upgrade cart.v2.0.0 db.v1.0.0"},
		{kube: "1.30.0", installed: "0.5.0", want: "Upgrade cart.v2.0.0 db.v1.0.0"},
		{kube: "1.29.0", installed: "1.0.0", want: "Held"},
	} {
		rule, err := resolver.MinKubeVersion(test.kube)
		if err != nil {
			t.Fatal(err)
		}
		request := resolver.Request{Rules: []resolver.Rule{rule}, Subscriptions: []resolver.Subscription{
			{Name: "cart", Catalog: id, Package: "cart", Channel: test.channel, StartingCSV: test.startingCSV},
		}}
		if test.installed != "" {
			spec := catalog.BundleSpec{Package: "cart", Name: "cart.v" + test.installed, Version: test.installed}
			request.Installed = []resolver.Installed{{Bundle: catalog.NewBundle(spec, catalog.Limits{})}}
			request.Subscriptions[0].InstalledCSV = spec.Name
		}
		resolve := func(snapshot *catalog.Snapshot) string {
			request.Catalogs = []catalog.View{{ID: id, Snapshot: snapshot}}
			result, err := resolver.Resolve(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			verdict := result.Subscriptions[0]
			answer := []string{string(verdict.Outcome)}
			for _, change := range result.Changes {
				answer = append(answer, change.Bundle.Name())
			}
			return fmt.Sprintf("%s: %s %s %v", strings.Join(answer, " "), verdict.Reason, verdict.Message, verdict.Deprecations)
		}
		if overGRPC, fromFiles := resolve(served), resolve(read); overGRPC != fromFiles || !strings.HasPrefix(overGRPC, test.want+":") {
			t.Errorf("%+v\nover gRPC:  %s\nfrom files: %s", test, overGRPC, fromFiles)
		}
	}
}
