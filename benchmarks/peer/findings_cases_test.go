package peer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The global catalogs. What is installed beforehand comes from the first, so that
// moving a subscription to the second starts an upgrade.
const earlierCatalog, laterCatalog = "earlier", "later"

// forecastCase is one subscription to put to OLM. Its namespace and package have
// the case's name. It says how the cluster is built, and nothing of what should happen.
type forecastCase struct {
	*rand.Rand
	name string

	earlier, later []*runnable
	channels       []declcfg.Channel // more for the later catalog

	existing    []client.Object // what OLM settles first
	deadCatalog bool            // whether the namespace has one
	neighbours  []client.Object // created just before the subscription
	upgrade     bool            // whether the subscription exists, and moves to the later catalog
	target      string          // the CSV that it would end with
}

// forecastKinds build the cases, in turn.
var forecastKinds = []struct {
	name  string
	build func(*forecastCase)
}{
	{"modes", func(c *forecastCase) { c.offer(c.withModes(c.bundle("", "1.0.0"))).inGroup("", c.targets("")) }},
	{"overlap", buildOverlap},
	{"kube", func(c *forecastCase) {
		b := c.bundle("", "1.0.0")
		b.csv.Spec.MinKubeVersion = pickOne(c, "1.20.0", "v1.20.0", "1.20", "1.99.0", "v1.99.1")
		c.offer(b).alone()
	}},
	{"dependency", func(c *forecastCase) {
		c.later = append(c.later, c.withModes(c.bundle("-db", "1.0.0").owning(c.group(), "Store")))
		c.offer(c.bundle("", "1.0.0").requiring(c.group(), "Store")).inGroup("", c.targets(""))
	}},
	{"stored", buildStored},
	{"dropped", func(c *forecastCase) {
		c.upgrading(c.bundle("", "1.0.0"), c.withModes(c.bundle("", "2.0.0"))).inGroup("", c.targets(""))
	}},
	{"groups", func(c *forecastCase) {
		c.offer(c.bundle("", "1.0.0")).inGroup("", slices.Repeat([][]string{{c.name}}, pickOne(c, 0, 2))...)
	}},
	{"static", buildStatic},
	{"later", func(c *forecastCase) {
		c.upgrading(c.bundle("", "1.0.0"), c.bundle("", "2.0.0")).offer(c.withModes(c.bundle("", "3.0.0"))).inGroup("", c.targets(""))
	}},
}

// fixedKinds have one case each.
var fixedKinds = []struct {
	name  string
	build func(*forecastCase)
}{
	{"claimed", func(c *forecastCase) {
		c.offer(c.bundle("", "1.0.0").owning(c.group(), "Widget")).alone()
		c.inGroup("-rival", []string{c.name})
		c.claiming("Widget")
	}},
	{"unclaimed", func(c *forecastCase) {
		c.offer(c.bundle("", "1.0.0").owning(c.group(), "Widget")).alone()
		c.claiming("Other")
	}},
	{"groupless", func(c *forecastCase) { c.offer(c.bundle("", "1.0.0")).inGroup("") }},
	{"noaccount", func(c *forecastCase) { c.asAccount() }},
	{"account", func(c *forecastCase) {
		c.asAccount()
		c.existing = append(c.existing, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: c.name, Name: "installer"}}, &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: c.name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: c.name, Name: "installer"}},
		})
	}},
	{"reselected", func(c *forecastCase) { c.redeploying("manager", "b") }},
	{"renamed", func(c *forecastCase) { c.redeploying("successor", "b") }},
	{"redeployed", func(c *forecastCase) { c.redeploying("manager", "a") }},
}

// refusalKinds put a suspect beside a subscription that has nothing wrong with it.
var refusalKinds = []struct {
	name  string
	build func(*forecastCase)
}{
	{"healthy", func(c *forecastCase) { c.beside(c.bundle("-next", "1.0.0")) }},
	{"typo", func(c *forecastCase) { c.beside(c.bundle("-next", "1.0.0")).Package += "x" }},
	{"channel", func(c *forecastCase) { c.beside(c.bundle("-next", "1.0.0")).Channel = "gone" }},
	{"source", func(c *forecastCase) { c.beside(c.bundle("-next", "1.0.0")).CatalogSource = "gone" }},
	{"anysource", func(c *forecastCase) {
		spec := c.beside(c.bundle("-next", "1.0.0"))
		spec.CatalogSource, spec.CatalogSourceNamespace = "", ""
	}},
	{"needy", func(c *forecastCase) { c.beside(c.bundle("-next", "1.0.0").requiring(c.group(), "Absent")) }},
	{"dead", func(c *forecastCase) { c.deadCatalog = true }},
	{"orphan", func(c *forecastCase) { c.installed("") }},
	{"stranger", func(c *forecastCase) { c.installed("-old") }},
	{"withdrawn", func(c *forecastCase) {
		c.installed("-old", property.Property{Type: "olm.deprecated", Value: []byte("{}")})
	}},
	{"unmet", func(c *forecastCase) { c.installed("-old", property.MustBuildPackageRequired("absent", ">=1.0.0")) }},
	{"stuck", func(c *forecastCase) {
		old, failing := c.installed("-old"), c.bundle("-old", "2.0.0")
		failing.csv.Spec.Replaces, failing.csv.Spec.InstallModes = old.Name, failing.csv.Spec.InstallModes[1:]
		c.existing = append(c.existing, c.asInstalled(failing))
	}},
	{"garbled", func(c *forecastCase) {
		old := c.bundle("-next", "1.0.0")
		old.properties = append(old.properties, property.MustBuildPackageRequired(c.name, "soon"))
		c.later = append(c.later, old)
		c.beside(c.bundle("-next", "2.0.0"))
	}},
	{"twin", func(c *forecastCase) {
		b := c.bundle("-next", "1.0.0")
		c.beside(b)
		c.channels = append(c.channels, declcfg.Channel{Package: b.pkg, Name: "twin", Entries: []declcfg.ChannelEntry{{Name: b.csv.Name}}})
		twin := c.subscription("", b.pkg, laterCatalog)
		twin.Name, twin.Spec.Channel = "twin", "twin"
		c.neighbours = append(c.neighbours, twin)
	}},
	{"skipped", func(c *forecastCase) {
		skipped, head := c.bundle("-next", "1.0.0"), c.bundle("-next", "2.0.0")
		c.later[0].properties = append(c.later[0].properties, property.MustBuildPackageRequired(head.pkg, ">=1.0.0"))
		c.later = append(c.later, skipped)
		c.channels = append(c.channels, declcfg.Channel{Package: head.pkg, Name: "fast", Entries: []declcfg.ChannelEntry{
			{Name: skipped.csv.Name}, {Name: head.csv.Name, Skips: []string{skipped.csv.Name}},
		}})
		spec := c.beside(head)
		spec.Channel, spec.StartingCSV = "fast", skipped.csv.Name
	}},
}

// forecastCases returns one case of each fixed or refusal kind, and count of the others.
func forecastCases(seed uint64, count int) (all []*forecastCase) {
	begin := func(kind string) *forecastCase {
		c := &forecastCase{Rand: rand.New(rand.NewPCG(seed, uint64(len(all)))), name: fmt.Sprint(kind, len(all))}
		all = append(all, c)
		return c
	}
	for i := range count {
		kind := forecastKinds[i%len(forecastKinds)]
		kind.build(begin(kind.name))
	}
	for _, kind := range fixedKinds {
		kind.build(begin(kind.name))
	}
	for _, kind := range refusalKinds {
		c := begin(kind.name)
		c.offer(c.bundle("", "1.0.0")).alone()
		kind.build(c)
	}
	return all
}

// buildOverlap has another package provide the same API from another namespace.
func buildOverlap(c *forecastCase) {
	c.earlier = append(c.earlier, c.bundle("-rival", "1.0.0").owning(c.group(), "Widget"))
	c.offer(c.bundle("", "1.0.0").owning(c.group(), "Widget")).inGroup("", c.targets(""))
	c.inGroup("-rival", pickOne(c, c.targets("-rival"), []string{c.name + "-rival"}, []string{c.name}))
	c.existing = append(c.existing, c.subscription("-rival", c.name+"-rival", earlierCatalog))
}

// buildStatic has a group with staticProvidedAPIs: the subscription's own, or another.
func buildStatic(c *forecastCase) {
	c.offer(c.bundle("", "1.0.0").owning(c.group(), "Widget")).inGroup("", c.targets(""))
	if c.IntN(4) > 0 {
		c.inGroup("-rival", c.targets("-rival"))
	}
	c.claiming(pickOne(c, "Widget", "Widget", "Other"))
}

// lastGroup returns the OperatorGroup that was just added.
func (c *forecastCase) lastGroup() *operatorsv1.OperatorGroup {
	return c.existing[len(c.existing)-1].(*operatorsv1.OperatorGroup)
}

func (c *forecastCase) claiming(kind string) {
	group := c.lastGroup()
	group.Spec.StaticProvidedAPIs, group.Annotations = true, map[string]string{"olm.providedAPIs": kind + ".v1." + c.group()}
}

func (c *forecastCase) asAccount() {
	c.offer(c.bundle("", "1.0.0")).alone()
	c.lastGroup().Spec.ServiceAccountName = "installer"
}

// redeploying upgrades from a bundle whose Deployment, manager, selects app=a.
func (c *forecastCase) redeploying(name, app string) {
	c.upgrading(deploying(c.bundle("", "1.0.0"), "manager", "a"), deploying(c.bundle("", "2.0.0"), name, app)).alone()
}

// deploying gives a bundle a Deployment, which needs [olmCluster.runDeployments].
func deploying(b *runnable, name, app string) *runnable {
	labels := map[string]string{"app": app}
	d := v1alpha1.StrategyDeploymentSpec{Name: name}
	d.Spec.Selector, d.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: labels}, labels
	d.Spec.Template.Spec.Containers = []corev1.Container{{Name: "manager", Image: "registry.invalid/manager"}}
	b.csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs = []v1alpha1.StrategyDeploymentSpec{d}
	return b
}

// serving gives a bundle that owns one CRD these versions of it. The first is stored.
func serving(b *runnable, versions ...string) *runnable {
	crd, owned := b.objects[0].(*apiextensionsv1.CustomResourceDefinition), &b.csv.Spec.CustomResourceDefinitions.Owned
	template, description := crd.Spec.Versions[0], (*owned)[0]
	crd.Spec.Versions, *owned, b.properties = nil, nil, b.properties[:1]
	for i, version := range versions {
		template.Name, template.Storage, description.Version = version, i == 0, version
		crd.Spec.Versions, *owned = append(crd.Spec.Versions, template), append(*owned, description)
		b.properties = append(b.properties, property.MustBuildGVK(crd.Spec.Group, version, crd.Spec.Names.Kind))
	}
	return b
}

func buildStored(c *forecastCase) {
	widgets := func(number string) *runnable { return c.bundle("", number).owning(c.group(), "Widget") }
	before := pickOne(c, []string{"v1"}, []string{"v1", "v2"}, []string{"v2", "v1"})
	after := pickOne(c, []string{"v2"}, []string{"v2", "v1"}, []string{"v3"})
	c.upgrading(serving(widgets("1.0.0"), before...), serving(widgets("2.0.0"), after...)).alone()
}

func pickOne[T any](c *forecastCase, choices ...T) T { return choices[c.IntN(len(choices))] }

// group is an API group that no other case uses.
func (c *forecastCase) group() string { return c.name + ".example.io" }

func (c *forecastCase) bundle(suffix, number string) *runnable {
	return newRunnable(c.name+suffix, number)
}

func (c *forecastCase) withModes(b *runnable) *runnable {
	for i := range b.csv.Spec.InstallModes {
		b.csv.Spec.InstallModes[i].Supported = c.IntN(2) == 0
	}
	return b
}

func (c *forecastCase) targets(suffix string) []string {
	own := c.name + suffix
	return pickOne(c, nil, []string{own}, []string{"shared-x"}, []string{"shared-y"}, []string{"shared-x", "shared-y"}, []string{own, "shared-x"})
}

// offer makes b what the subscription asks for.
func (c *forecastCase) offer(b *runnable) *forecastCase {
	c.later, c.target = append(c.later, b), b.csv.Name
	return c
}

func (c *forecastCase) upgrading(from, to *runnable) *forecastCase {
	c.earlier, c.later, c.upgrade = append(c.earlier, from), append(c.later, from), true
	return c.offer(to)
}

// inGroup adds a namespace, with an OperatorGroup for each list of targets.
func (c *forecastCase) inGroup(suffix string, groups ...[]string) {
	c.existing = append(c.existing, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.name + suffix}})
	for i, targets := range groups {
		c.existing = append(c.existing, &operatorsv1.OperatorGroup{
			ObjectMeta: metav1.ObjectMeta{Namespace: c.name + suffix, Name: fmt.Sprint("group", i)},
			Spec:       operatorsv1.OperatorGroupSpec{TargetNamespaces: targets},
		})
	}
}

func (c *forecastCase) alone() { c.inGroup("", []string{c.name}) }

func (c *forecastCase) subscription(suffix, pkg, source string) *v1alpha1.Subscription {
	return subscriptionTo(c.name+suffix, pkg, &v1alpha1.CatalogSource{ObjectMeta: metav1.ObjectMeta{Namespace: globalNamespace, Name: source}})
}

// beside adds a neighbour that subscribes to b, and returns its spec to be spoiled.
func (c *forecastCase) beside(b *runnable) *v1alpha1.SubscriptionSpec {
	s := c.subscription("", b.pkg, laterCatalog)
	c.later, c.neighbours = append(c.later, b), append(c.neighbours, s)
	return s.Spec
}

// installed adds a CSV that has no subscription.
func (c *forecastCase) installed(suffix string, properties ...property.Property) *v1alpha1.ClusterServiceVersion {
	b := c.bundle(suffix, "1.0.0")
	b.properties = append(b.properties, properties...)
	csv := c.asInstalled(b)
	c.existing = append(c.existing, csv)
	return csv
}

func (c *forecastCase) asInstalled(b *runnable) *v1alpha1.ClusterServiceVersion {
	var list []string
	for _, p := range b.properties {
		list = append(list, fmt.Sprintf(`{"type":%q,"value":%s}`, p.Type, p.Value))
	}
	b.csv.Namespace = c.name
	b.csv.Annotations = map[string]string{"operatorframework.io/properties": `{"properties":[` + strings.Join(list, ",") + `]}`}
	return b.csv
}
