package peer

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// guideBlock returns the first block of code under one of the guide's headings.
func guideBlock(t *testing.T, heading string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/guides/inside-olm.md")
	match := regexp.MustCompile("(?s)## " + heading + "\n.*?```\\w+\n(.*?)```").FindSubmatch(page)
	if err != nil || match == nil {
		t.Fatalf("the guide has no code under %q: %v", heading, err)
	}
	return string(match[1])
}

// argoHealth runs a health check as Argo CD does, on the interpreter that it uses.
func argoHealth(script string, status v1alpha1.SubscriptionStatus) (string, error) {
	state := lua.NewState()
	defer state.Close()
	table := func(fields map[string]string) *lua.LTable {
		made := state.NewTable()
		for name, value := range fields {
			if value != "" {
				made.RawSetString(name, lua.LString(value))
			}
		}
		return made
	}
	obj, fields, conditions := state.NewTable(), table(map[string]string{"installedCSV": status.InstalledCSV}), state.NewTable()
	for _, c := range status.Conditions {
		conditions.Append(table(map[string]string{"type": string(c.Type), "status": string(c.Status), "message": c.Message}))
	}
	fields.RawSetString("conditions", conditions)
	obj.RawSetString("status", fields)
	state.SetGlobal("obj", obj)
	if err := state.DoString(script); err != nil {
		return "", err
	}
	health := state.ToTable(-1)
	return fmt.Sprintf("%s: %s", health.RawGetString("status"), health.RawGetString("message")), nil
}

func TestInsideOLMArgoHealthCheck(t *testing.T) {
	t.Parallel()
	n, script := newTenant(t, forkedOLM, unusedName()), guideBlock(t, "Argo CD")
	expect := func(subscription, want string) {
		t.Helper()
		eventually(t, func() error {
			if got, err := argoHealth(script, n.status(subscription)); err != nil || !strings.HasPrefix(got, want) {
				return fmt.Errorf("%s is %q, with error %w; want %q", subscription, got, err, want)
			}
			return nil
		})
	}
	source, _ := n.catalog("main", catalogOf(t, newRunnable("x", "1.0.0")))
	n.subscribe("x", source, manually)
	n.subscribe("absent", source)
	n.awaitPlan("x", "x.v1.0.0")
	expect("x", "Progressing")
	expect("absent", "Degraded: cannot install absent")
	n.approve("x", "x.v1.0.0")
	expect("x", "Healthy: x.v1.0.0")
}

// It is not parallel, since the guide's command writes to every namespace.
func TestInsideOLMRollback(t *testing.T) {
	n := newTenant(t, stockOLM, unusedName())
	source, _ := n.catalog("main", catalogOf(t, newRunnable("x", "1.0.0")))
	subscription := n.subscribe("x", source)
	n.awaitAtRest("x", "x.v1.0.0")
	awaitSettled(n)
	status := n.status("x")
	own := len(status.Conditions)
	for _, kind := range []v1alpha1.SubscriptionConditionType{kube.ConditionBlocked, kube.ConditionUpgradeHeld, kube.ConditionProvisional, kube.ConditionNamespaceProblem} {
		status.Conditions = append(status.Conditions, v1alpha1.SubscriptionCondition{Type: kind, Status: "True"})
	}
	left := subscription.DeepCopy()
	left.Status.Conditions = status.Conditions
	n.must(n.Status().Patch(t.Context(), left, client.MergeFrom(subscription)))
	n.must(n.Status().Patch(t.Context(), source, client.RawPatch(types.MergePatchType, []byte(`{"status": {"conditions": [
		{"type": "Usable", "status": "True", "reason": "Ready", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`))))
	if awaitSettled(n); len(n.status("x").Conditions) != own+4 {
		t.Fatalf("stock OLM has removed some by itself: %+v", n.status("x").Conditions)
	}

	eventually(t, func() error { // as the guide says, it is run again after a conflict
		shell := exec.CommandContext(t.Context(), "sh", "-c", guideBlock(t, "Go back to stock"))
		shell.Env = append(os.Environ(), "KUBECONFIG="+n.kubeconfig, "KUBECACHEDIR="+t.TempDir(),
			"PATH="+os.Getenv("KUBEBUILDER_ASSETS")+string(os.PathListSeparator)+os.Getenv("PATH"))
		output, err := shell.CombinedOutput()
		if err != nil && !strings.Contains(string(output), "(Conflict)") {
			t.Fatalf("%v\n%s", err, output)
		}
		return err
	})
	var after v1alpha1.CatalogSource
	n.must(n.Get(t.Context(), client.ObjectKeyFromObject(source), &after))
	if status := n.status("x"); len(status.Conditions) != own || status.InstalledCSV != "x.v1.0.0" || len(after.Status.Conditions) != 0 {
		t.Errorf("the subscription has %+v, and its catalog %+v", status, after.Status.Conditions)
	}
}
