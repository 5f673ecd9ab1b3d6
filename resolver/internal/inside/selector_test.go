package inside_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/inside"
)

func csvDeploying(name, selector string) [][]byte {
	return [][]byte{[]byte(`{"kind": "Service", "spec": {"install": 1}}`), fmt.Appendf(nil, `{"kind": "ClusterServiceVersion", "spec": {"install":
		{"strategy": "deployment", "spec": {"deployments": [{"name": %q, "spec": {"selector": %s}}]}}}}`, name, selector)}
}

func TestChangedSelectors(t *testing.T) {
	const from = "[it changes the selector of Deployment manager, which is immutable, from {app=a, tier=b} to "
	old, err := inside.Selectors(csvDeploying("manager", `{"matchLabels": {"app": "a", "tier": "b"}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ name, selector, want string }{
		{"manager", `{"matchLabels": {"tier": "b", "app": "a"}, "matchExpressions": []}`, "[]"},
		{"renamed", `{"matchLabels": {"app": "c"}}`, "[]"},
		{"manager", `{"matchLabels": {"app": "a"}}`, from + "{app=a}]"},
		{"manager", `{"matchLabels": {"app": "a"}, "matchExpressions": [{"key": "tier", "operator": "In", "values": ["b"]}]}`, from + "{app=a, tier In b}]"},
	} {
		next, err := inside.Selectors(csvDeploying(test.name, test.selector))
		if got := fmt.Sprint(inside.ChangedSelectors(old, next)); err != nil || got != test.want {
			t.Errorf("%s %s: got %s, %v", test.name, test.selector, got, err)
		}
	}
}

func TestSelectorsAreNotGuessed(t *testing.T) {
	if _, err := inside.Selectors([][]byte{[]byte(`{"kind": "ClusterServiceVersion", "spec": {}}`)}); !errors.Is(err, catalog.ErrNoManifests) {
		t.Errorf("a CSV with no install strategy gave %v", err)
	}
	if _, err := inside.Selectors(csvDeploying("manager", `"app=a"`)); err == nil || errors.Is(err, catalog.ErrNoManifests) {
		t.Errorf("a malformed selector gave %v", err)
	}
}
