package peer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// TestCuresWorkOnOLM brings about a failure under OLM's real operators, takes the next
// step that the finding gives, and waits for the operator to succeed.
func TestCuresWorkOnOLM(t *testing.T) {
	t.Parallel()
	c := startOLM(t)
	var all sync.WaitGroup // they mostly wait, so -parallel should not hold them back
	for name, run := range cureCases {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				c.createNamespace(t, name)
				run(&patient{olmCluster: c, t: t, name: name})
			})
		})
	}
	all.Wait()
}

var cureCases = map[string]func(*patient){
	"selector": func(p *patient) {
		p.upgrade(deploying(p.bundle("1.0.0"), "manager", "a"), deploying(p.bundle("2.0.0"), "manager", "b"), func() {})
		p.act(p.await(finding.CSVFailed, "delete Deployment manager"))
		p.succeeds("2.0.0")
	},
	"adoption": func(p *patient) {
		p.install(p.bundle("1.0.0"))
		p.remove(p.subscription())
		p.create(p.t, subscriptionTo(p.name, p.name, p.publish("later", p.bundle("1.0.0"), p.bundle("2.0.0"))))
		p.await(finding.ResolutionFailed, "status.installedCSV")
		p.act(p.await(finding.RefusedByOLM, "status.installedCSV"))
		p.succeeds("2.0.0")
	},
	"targets": func(p *patient) {
		b := p.bundle("1.0.0")
		b.csv.Spec.InstallModes = b.csv.Spec.InstallModes[3:]
		p.create(p.t, subscriptionTo(p.name, p.name, p.publish("earlier", b)))
		p.act(p.await(finding.CSVFailed, "target all namespaces"))
		p.succeeds("1.0.0")
	},
	"account": func(p *patient) {
		b := p.bundle("1.0.0")
		b.csv.Spec.InstallStrategy.StrategySpec.Permissions = []v1alpha1.StrategyDeploymentPermissions{{
			ServiceAccountName: "runner", Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get"}}},
		}}
		p.install(b)
		p.remove(&corev1.ServiceAccount{ObjectMeta: p.meta("runner")})
		p.act(p.await(finding.CSVPending, "create ServiceAccount runner"))
		p.succeeds("1.0.0")
	},
	"stored": func(p *patient) {
		p.upgrade(p.widgets("1.0.0", "v1", "v2"), p.widgets("2.0.0", "v2"), func() {})
		f := p.await(finding.PlanFailed, "remove v1 from its status.storedVersions")
		p.patch(p.crd(), `[{"op": "add", "path": "/spec/versions/0/storage", "value": false}, {"op": "add", "path": "/spec/versions/1/storage", "value": true}]`)
		if err := p.Status().Patch(p.t.Context(), p.crd(), mergePatch(`{"status": {"storedVersions": ["v2"]}}`)); err != nil {
			p.t.Fatal(err)
		}
		p.act(f)
		p.succeeds("2.0.0")
	},
	"conversion": func(p *patient) {
		p.upgrade(p.widgets("1.0.0", "v1", "v2"), p.widgets("2.0.0", "v1", "v2"), func() {
			p.create(p.t, &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": p.name + ".example.io/v1", "kind": "Widget", "metadata": map[string]any{"namespace": p.name, "name": "w"},
			}})
			dead, _ := p.createCatalog(p.t, "default", "webhook", nil) // an address of ours that hangs up
			p.patch(p.crd(), fmt.Sprintf(`{"spec": {"conversion": {"strategy": "Webhook", "webhook":
				{"conversionReviewVersions": ["v1"], "clientConfig": {"url": "https://%s"}}}}}`, dead.Spec.Address))
		})
		f := p.await(finding.PlanFailed, "conversion webhook of CRD "+p.crd().Name)
		p.patch(p.crd(), `{"spec": {"conversion": null}}`)
		p.act(f)
		p.succeeds("2.0.0")
	},
	// OLM makes no second plan while one waits, and does once that is deleted.
	"outdated": func(p *patient) {
		s := subscriptionTo(p.name, p.name, p.publish("earlier", p.bundle("1.0.0")))
		s.Spec.InstallPlanApproval = v1alpha1.ApprovalManual
		p.create(p.t, s)
		p.await(finding.AwaitingApproval, "approve the plan")
		p.moveTo(p.publish("later", p.bundle("1.0.0"), p.bundle("2.0.0")))
		p.act(p.await(finding.AwaitingApproval, "delete the plan"))
		p.act(p.await(finding.AwaitingApproval, "approve the plan"))
		p.succeeds("2.0.0")
	},
	// Once it has recorded InstallPlanMissing, OLM does not clear the reference.
	"missing": func(p *patient) {
		p.upgrade(p.bundle("1.0.0"), p.bundle("2.0.0"), func() {
			p.remove(&v1alpha1.InstallPlan{ObjectMeta: p.meta(p.subscription().Status.InstallPlanRef.Name)})
			var patched time.Time
			eventually(p.t, func() error {
				switch s := p.subscription(); {
				case s.Status.GetCondition(v1alpha1.SubscriptionInstallPlanMissing).Status != corev1.ConditionTrue:
					return errors.New("OLM has not missed the plan")
				case s.Status.CurrentCSV != "missing.v2.0.0":
					patched = time.Now()
					return cmp.Or(p.Status().Patch(p.t.Context(), s, mergePatch(`{"status": {"state": "UpgradePending", "currentCSV": "missing.v2.0.0"}}`)), errors.New("just patched"))
				case time.Since(patched) < 5*time.Second:
					return errors.New("OLM may yet write back the status that it had read before")
				}
				return nil
			})
		})
		p.act(p.await(finding.PlanFailed, "clear that plan"))
		p.succeeds("2.0.0")
	},
}

// patient is one operator, in a namespace of its own name, which has its catalogs too.
type patient struct {
	*olmCluster
	t     *testing.T
	name  string
	views []catalog.View
}

func (p *patient) bundle(number string) *runnable { return newRunnable(p.name, number) }

func (p *patient) widgets(number string, versions ...string) *runnable {
	return serving(p.bundle(number).owning(p.name+".example.io", "Widget"), versions...)
}

func (p *patient) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: p.name, Name: name}
}

func (p *patient) crd() *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "widgets." + p.name + ".example.io"}}
}

func (p *patient) subscription() *v1alpha1.Subscription {
	s := new(v1alpha1.Subscription)
	if err := p.Get(p.t.Context(), client.ObjectKey{Namespace: p.name, Name: p.name}, s); err != nil {
		p.t.Fatal(err)
	}
	return s
}

func (p *patient) publish(name string, bundles ...*runnable) *v1alpha1.CatalogSource {
	content := catalogOf(p.t, bundles...)
	source, _ := p.createCatalog(p.t, p.name, name, content)
	p.awaitConnection(p.t, source, "READY")
	snapshot, err := (&fbc.Source{FS: content}).Snapshot(p.t.Context())
	if err != nil {
		p.t.Fatal(err)
	}
	p.views = append(p.views, catalog.View{ID: catalog.ID{Namespace: p.name, Name: name}, Snapshot: snapshot})
	return source
}

func (p *patient) install(b *runnable) {
	p.create(p.t, subscriptionTo(p.name, p.name, p.publish("earlier", b)))
	p.succeeds(b.csv.Spec.Version.String())
}

// upgrade installs one bundle, calls meanwhile, and then offers the next.
func (p *patient) upgrade(from, to *runnable, meanwhile func()) {
	p.install(from)
	meanwhile()
	p.moveTo(p.publish("later", from, to))
}

func (p *patient) moveTo(source *v1alpha1.CatalogSource) {
	p.patch(p.subscription(), fmt.Sprintf(`{"spec": {"source": %q}}`, source.Name))
}

func mergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}

// patch takes a merge patch or, if it is a list, a JSON patch.
func (p *patient) patch(object client.Object, text string) {
	patch := mergePatch(text)
	if strings.HasPrefix(text, "[") {
		patch = client.RawPatch(types.JSONPatchType, []byte(text))
	}
	if err := p.Patch(p.t.Context(), object, patch); err != nil {
		p.t.Fatal(err)
	}
}

func (p *patient) remove(object client.Object) {
	if err := p.Delete(p.t.Context(), object); err != nil {
		p.t.Fatal(err)
	}
}

// findings are those of the patient's namespace, less the notes.
func (p *patient) findings() []finding.Finding {
	p.runDeployments(p.t, client.InNamespace(p.name))
	objects := p.everything(p.t, client.InNamespace(p.name))
	findings, err := objects.Findings(p.t.Context(), []kube.Resolution{{Request: objects.Request(p.name, p.views)}}, kube.FindingOptions{})
	if err != nil {
		p.t.Fatal(err)
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Severity == resolver.SeverityNote })
}

// await returns the finding of that code, once its next step has those words.
func (p *patient) await(code finding.Code, words string) (found finding.Finding) {
	p.t.Helper()
	p.poll(func(findings []finding.Finding) bool {
		i := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Code == code && strings.Contains(f.Next, words) })
		if i >= 0 {
			found = findings[i]
		}
		return i >= 0
	})
	return found
}

// succeeds waits until that version is the Subscription's and runs, and no finding is left.
func (p *patient) succeeds(number string) {
	p.t.Helper()
	name := p.name + ".v" + number
	p.poll(func(findings []finding.Finding) bool {
		var csv v1alpha1.ClusterServiceVersion
		err := p.Get(p.t.Context(), client.ObjectKey{Namespace: p.name, Name: name}, &csv)
		return err == nil && csv.Status.Phase == v1alpha1.CSVPhaseSucceeded && len(findings) == 0 && p.subscription().Status.InstalledCSV == name
	})
}

func (p *patient) poll(done func([]finding.Finding) bool) {
	p.t.Helper()
	eventually(p.t, func() error {
		if findings := p.findings(); !done(findings) {
			time.Sleep(time.Second) // each look lists every kind
			return fmt.Errorf("the findings are %+v", findings)
		}
		return nil
	})
}

// act makes the request that kubectl would make for a finding's command.
func (p *patient) act(f finding.Finding) {
	p.t.Helper()
	args := f.Action.Kubectl
	if len(args) < 5 || args[0] != "-n" {
		p.t.Fatalf("%+v has no command", f)
	}
	p.t.Log(f.Message, "=> kubectl", args)
	object := map[string]client.Object{
		"deployment": new(appsv1.Deployment), "serviceaccount": new(corev1.ServiceAccount), "installplan": new(v1alpha1.InstallPlan),
		"operatorgroup": new(operatorsv1.OperatorGroup), "subscriptions.operators.coreos.com": new(v1alpha1.Subscription),
	}[args[3]]
	object.SetNamespace(args[1])
	object.SetName(args[4])
	switch patch := args[len(args)-1]; strings.Join(append([]string{args[2]}, args[5:max(5, len(args)-1)]...), " ") {
	case "create":
		p.create(p.t, object)
	case "delete":
		p.remove(object)
	case "patch --type merge -p":
		p.patch(object, patch)
	case "patch --subresource status --type merge -p":
		if err := p.Status().Patch(p.t.Context(), object, mergePatch(patch)); err != nil {
			p.t.Fatal(err)
		}
	default:
		p.t.Fatalf("unknown command %q", args)
	}
}
