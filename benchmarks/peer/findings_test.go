package peer

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

var (
	findingCases = flag.Int("finding-cases", 27, "how many random cases TestFindingsAgreeWithOLM tries, beside its fixed ones")
	findingSeed  = flag.Uint64("finding-seed", 1, "the seed of those cases")
)

// TestFindingsAgreeWithOLM foresees what will become of each case's subscription,
// hands it to OLM's real operators, and compares.
func TestFindingsAgreeWithOLM(t *testing.T) {
	t.Parallel()
	c := startOLM(t)
	all := forecastCases(*findingSeed, *findingCases)
	views := c.prepare(t, all)

	// The edits are known to us, and not yet to OLM.
	objects := c.everything(t)
	subscriptions := make([]*v1alpha1.Subscription, len(all))
	for i, each := range all {
		subscriptions[i] = each.subscription("", each.name, laterCatalog)
		if each.upgrade {
			subscriptions[i] = objects.Subscriptions(each.name)[0].DeepCopy()
			subscriptions[i].Spec.CatalogSource = laterCatalog
		}
		objects.Add(subscriptions[i])
		for _, neighbour := range each.neighbours {
			objects.Add(neighbour)
		}
	}
	foreseen := c.firstErrors(t, objects, views)

	for i, each := range all {
		c.submit(t, each, subscriptions[i])
	}
	c.awaitFates(t, all, foreseen)

	recorded := c.firstErrors(t, c.everything(t), views)
	tally := map[fate]int{}
	for _, each := range all {
		tally[foreseen[each.name]]++
		if (recorded[each.name] == succeeded) != (foreseen[each.name] == succeeded) {
			t.Errorf("%s: its fate was %q, but afterwards the findings say %q", each.name, foreseen[each.name], recorded[each.name])
		}
	}
	c.checkOperatorGroupsWereTheCause(t, all, foreseen)
	for _, want := range []finding.Code{
		finding.Code(succeeded), finding.TooManyOperatorGroups, finding.NoOperatorGroup, finding.UnsupportedInstallMode,
		finding.APIOwnedElsewhere, finding.StoredVersionDropped, finding.KubeVersion, finding.RefusedByOLM,
		finding.ServiceAccountMissing, finding.SelectorChanged,
	} {
		if tally[fate(want)] == 0 {
			t.Errorf("no case ended in %q", want)
		}
	}
	t.Logf("%d cases went as foreseen, of which %d succeeded", len(all), tally[succeeded])
	for _, code := range slices.Sorted(maps.Keys(tally))[1:] {
		t.Logf("%4d %s", tally[code], code)
	}
}

// prepare builds the cluster as it is before the edits, waits for OLM to settle it, and returns its catalogs.
func (c *olmCluster) prepare(t *testing.T, all []*forecastCase) (views []catalog.View) {
	t.Helper()
	var earlier, later []*runnable
	var channels []declcfg.Channel
	for _, each := range all {
		earlier, later, channels = append(earlier, each.earlier...), append(later, each.later...), append(channels, each.channels...)
	}
	for name, content := range map[string]fs.FS{earlierCatalog: catalogOf(t, earlier...), laterCatalog: withChannels(t, catalogOf(t, later...), channels)} {
		source, _ := c.createCatalog(t, globalNamespace, name, content)
		c.awaitConnection(t, source, "READY")
		snapshot, err := (&fbc.Source{FS: content}).Snapshot(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		views = append(views, catalog.View{ID: catalog.ID{Namespace: globalNamespace, Name: name}, Snapshot: snapshot})
	}
	c.create(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shared-x"}}, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shared-y"}})
	for _, each := range all {
		if each.upgrade {
			each.existing = append(each.existing, each.subscription("", each.name, earlierCatalog))
		}
		c.create(t, each.existing...)
		if each.deadCatalog {
			source, _ := c.createCatalog(t, each.name, "dead", nil)
			c.awaitConnection(t, source, "TRANSIENT_FAILURE")
			views = append(views, catalog.View{ID: catalog.ID{Namespace: each.name, Name: "dead"}, Err: errors.New("it hangs up")})
		}
	}
	eventually(t, func() error { return c.observe(t).unsettled() })
	return views
}

func withChannels(t *testing.T, content fs.FS, channels []declcfg.Channel) fs.FS {
	t.Helper()
	for i := range channels {
		channels[i].Schema = declcfg.SchemaChannel
	}
	var file strings.Builder
	if err := declcfg.WriteJSON(declcfg.DeclarativeConfig{Channels: channels}, &file); err != nil {
		t.Fatal(err)
	}
	files := maps.Clone(content.(fstest.MapFS))
	files["channels.json"] = &fstest.MapFile{Data: []byte(file.String())}
	return files
}

func (c *olmCluster) awaitConnection(t *testing.T, source *v1alpha1.CatalogSource, want string) {
	t.Helper()
	eventually(t, func() error {
		err := c.Get(t.Context(), client.ObjectKeyFromObject(source), source)
		if state := source.Status.GRPCConnectionState; err == nil && (state == nil || state.LastObservedState != want) {
			return fmt.Errorf("catalog %s is %v, want %s", source.Name, state, want)
		}
		return err
	})
}

func (c *olmCluster) everything(t *testing.T, options ...client.ListOption) *kube.Objects {
	t.Helper()
	objects := new(kube.Objects)
	for _, kind := range kube.Kinds() {
		list := new(unstructured.UnstructuredList)
		list.SetGroupVersionKind(kind.GroupVersionKind)
		if err := c.List(t.Context(), list, options...); err != nil {
			t.Fatal(err)
		}
		objects.Add(list)
	}
	return objects
}

// firstErrors returns the root cause for each subscription that is named after its namespace.
func (c *olmCluster) firstErrors(t *testing.T, objects *kube.Objects, views []catalog.View) map[string]fate {
	t.Helper()
	version, err := discovery.NewDiscoveryClientForConfigOrDie(c.config).ServerVersion()
	if err != nil {
		t.Fatal(err)
	}
	var resolutions []kube.Resolution
	for _, namespace := range objects.Namespaces() {
		resolutions = append(resolutions, kube.Resolution{Request: objects.Request(namespace, views, globalNamespace)})
	}
	findings, err := objects.Findings(t.Context(), resolutions, kube.FindingOptions{KubeVersion: version.GitVersion})
	if err != nil {
		t.Fatal(err)
	}
	first := map[string]fate{}
	for _, f := range slices.Backward(findings) {
		// A Subscription that is only proposed has no UID, which makes a missing group a warning.
		if f.Subscription == f.Namespace && (f.Severity == resolver.SeverityError || f.Code == finding.NoOperatorGroup) {
			first[f.Namespace] = fate(f.Code)
		}
	}
	return first
}

// submit makes a case's edits. New subscriptions must reach OLM together, or it would
// resolve the first alone; so they are created while the namespace has a second OperatorGroup.
func (c *olmCluster) submit(t *testing.T, each *forecastCase, s *v1alpha1.Subscription) {
	t.Helper()
	if each.upgrade {
		patch := client.RawPatch("application/merge-patch+json", fmt.Appendf(nil, `{"spec": {"source": %q}}`, laterCatalog))
		if err := c.Patch(t.Context(), s, patch); err != nil {
			t.Fatal(err)
		}
		return
	}
	if len(each.neighbours) == 0 {
		c.create(t, s)
		return
	}
	gate := &operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Namespace: each.name, Name: "gate"}}
	gate.Spec.TargetNamespaces = []string{each.name}
	c.create(t, gate)
	eventually(t, func() error {
		if err := c.Get(t.Context(), client.ObjectKeyFromObject(gate), gate); err != nil || len(gate.Status.Conditions) > 0 {
			return err
		}
		return errors.New("OLM has not seen the second OperatorGroup")
	})
	c.create(t, append(each.neighbours, s)...)
	if err := c.Delete(t.Context(), gate); err != nil {
		t.Fatal(err)
	}
}

// awaitFates waits until every case has met the fate foreseen, and has kept to it for
// a while: on its way to success, a subscription can look refused for a moment.
func (c *olmCluster) awaitFates(t *testing.T, all []*forecastCase, foreseen map[string]fate) {
	t.Helper()
	const steadyFor = 10 * time.Second
	since := time.Now()
	eventually(t, func() error {
		var wrong []error
		seen := c.observe(t)
		for _, each := range all {
			if got := seen.fateOf(each); got != foreseen[each.name] {
				wrong, since = append(wrong, fmt.Errorf("%s: foresaw %q, but saw %q", each.name, foreseen[each.name], got)), time.Now()
			}
		}
		if time.Since(since) < steadyFor {
			time.Sleep(time.Second)
			wrong = append(wrong, errors.New("not steady yet"))
		}
		return errors.Join(wrong...)
	})
}

// checkOperatorGroupsWereTheCause covers the two failures of which OLM records nothing
// on the subscription: with exactly one group, it must succeed.
func (c *olmCluster) checkOperatorGroupsWereTheCause(t *testing.T, all []*forecastCase, foreseen map[string]fate) {
	t.Helper()
	var repaired []*forecastCase
	for _, each := range all {
		group := &operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Namespace: each.name, Name: "group1"}}
		switch finding.Code(foreseen[each.name]) {
		case finding.NoOperatorGroup:
			c.create(t, group)
		case finding.TooManyOperatorGroups:
			if err := c.Delete(t.Context(), group); err != nil {
				t.Fatal(err)
			}
		default:
			continue
		}
		repaired = append(repaired, each)
	}
	for _, each := range repaired {
		c.awaitPhase(t, each.name, each.target, v1alpha1.CSVPhaseSucceeded)
	}
}
