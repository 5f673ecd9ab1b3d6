package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// Install proposes a Subscription, from the catalog of highest priority that has what it names.
//
// It goes in the first of [Options.Namespaces]. With none, it goes where OLM keeps the operators that
// watch all namespaces or, if it or a dependency cannot do that, in a namespace of its own with a group that suits it.
// Installs that bring the same package share a namespace, if one group suits them all.
// If the package is subscribed to there already or, given neither a namespace nor a version, anywhere, that is moved to the channel.
type Install struct {
	Package string
	// Channel defaults to the package's default one or, if that lacks the version, one that has it.
	Channel string
	// Version, if set, asks for that bundle and no upgrade.
	Version string
}

// source returns the best offer among the catalogs that a namespace sees.
func (i Install) source(views []catalog.View, namespace string) (offer, error) {
	if len(views) == 0 {
		return offer{}, fmt.Errorf("%s cannot be installed in namespace %s, which sees no catalog", i.Package, namespace)
	}
	return slices.MaxFunc(slice.Map(views, i.offerOf), func(a, b offer) int {
		return cmp.Or(cmp.Compare(a.fit, b.fit), cmp.Compare(a.Catalog.Priority, b.Catalog.Priority))
	}), nil
}

func (i Install) validate() error {
	if i.Package == "" {
		return errors.New("an install names no package")
	}
	if _, err := semver.ParseTolerant(i.Version); err != nil && i.Version != "" {
		return fmt.Errorf("%q is not a version of %s, such as 1.2.3", i.Version, i.Package)
	}
	return nil
}

// objects returns what a user would apply to carry out a placed install.
func (p placement) objects(c Cluster) (objects []runtime.Object, err error) {
	if p.present == nil {
		p.present = subscriptionsTo(p.Package, c.Objects, p.namespace)
	}
	if p.present != nil {
		return p.move(p.present)
	}
	if p.group != nil && c.Objects.InstallModeRule(p.namespace) == nil {
		objects = append(objects, p.group)
	}
	return append(objects, p.subscription(c.Objects)), nil
}

// pinned names the subscriptions that were proposed for one version.
func (r *Report) pinned(ns Namespace) (names []string) {
	for _, s := range ns.Request.Subscriptions {
		if slices.ContainsFunc(r.Options.Proposal.Install, func(i Install) bool { return i.Package == s.Package && i.Version != "" }) &&
			slices.Contains(r.Preview.Proposed, finding.Subject{Cluster: r.Cluster.Name, Namespace: ns.Name, Subscription: s.Name}) {
			names = append(names, s.Name)
		}
	}
	return names
}

// loosePins has an error for each operator that was proposed for one version, and that a later
// plan of its namespace would upgrade. Stock OLM holds it only for as long as nothing is approved.
func (r *Route) loosePins(own *route.Route) (findings []finding.Finding) {
	at := slices.IndexFunc(r.Report.Namespaces, func(ns Namespace) bool { return ns.Name == own.Namespace })
	if at < 0 || r.Report.Options.OwnResolver {
		return nil
	}
	pinned, steps := r.Report.pinned(r.Report.Namespaces[at]), own.Steps()
	for _, change := range slices.Concat(steps[:max(len(steps)-1, 0)]...) {
		if len(change.Subscriptions) == 0 || !slices.Contains(pinned, change.Subscriptions[0]) {
			continue
		}
		offersMore := slices.ContainsFunc(r.catalogs(), func(view catalog.View) bool {
			p := upgrades.Package([]catalog.View{view}, resolver.Subscription{Catalog: change.Catalog, Package: change.Bundle.Package()})
			return offersSuccessor(p, change.Channel.Name(), change.Bundle)
		})
		if offersMore {
			findings = append(findings, finding.Finding{
				Code: finding.DiffersFromOLM, Severity: resolver.SeverityError, Bundles: []string{change.Bundle.Name()},
				Subject: finding.Subject{Namespace: own.Namespace, Subscription: change.Subscriptions[0]},
				Message: "stock OLM would not hold it at " + text.Bundle(change.Bundle) + ": a later plan for its neighbours would upgrade it too",
				Next:    "give it a namespace of its own",
			})
		}
	}
	return findings
}

// offersSuccessor takes a package that may be nil.
func offersSuccessor(p *catalog.Package, channel string, b *catalog.Bundle) bool {
	return p != nil && p.Channel(channel) != nil && p.Channel(channel).BestSuccessor(b) != nil
}

func subscriptionsTo(pkg string, objects *kube.Objects, namespaces ...string) (present []*v1alpha1.Subscription) {
	for _, namespace := range namespaces {
		for _, s := range objects.Subscriptions(namespace) {
			if s.Spec != nil && s.Spec.Package == pkg {
				present = append(present, s)
			}
		}
	}
	return present
}

// move edits the present Subscriptions, since a namespace can follow a package only once.
func (i Install) move(present []*v1alpha1.Subscription) ([]runtime.Object, error) {
	if i.Version != "" {
		return nil, fmt.Errorf("%s has a Subscription in namespace %s already, and OLM lets only a new one choose its version", i.Package, present[0].Namespace)
	}
	return slice.Map(present, func(s *v1alpha1.Subscription) runtime.Object {
		moved := s.DeepCopy()
		moved.Spec.Channel = cmp.Or(i.Channel, moved.Spec.Channel)
		return moved
	}), nil
}

func (p placement) subscription(objects *kube.Objects) *v1alpha1.Subscription {
	name := text.ObjectName(p.Package)
	for slices.ContainsFunc(objects.Subscriptions(p.namespace), func(s *v1alpha1.Subscription) bool { return s.Name == name }) {
		name = text.ObjectName(name + "-new")
	}
	s := &v1alpha1.Subscription{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: name},
		Spec:       &v1alpha1.SubscriptionSpec{CatalogSourceNamespace: p.offer.Catalog.ID.Namespace, CatalogSource: p.offer.Catalog.ID.Name, Package: p.Package, Channel: p.offer.channel},
	}
	if p.Version == "" {
		return s
	}
	// Stock OLM is held by the approval, and this resolver by the range.
	version, _ := semver.ParseTolerant(p.Version)
	s.Annotations = map[string]string{kube.VersionRangeAnnotation: "=" + version.String()}
	s.Spec.InstallPlanApproval, s.Spec.StartingCSV = v1alpha1.ApprovalManual, p.Package+".v"+version.String()
	if p.offer.Bundle != nil {
		s.Spec.StartingCSV = p.offer.Bundle.Name()
	}
	return s
}

// offer is what one catalog has for an install.
type offer struct {
	simulate.Choice
	channel string
	fit     fit
}

// fit ranks catalogs as the source of an install.
type fit int

const (
	lacksPackage fit = iota
	unreadable
	lacksBundle
	hasBundle
)

func (i Install) offerOf(view catalog.View) offer {
	o := offer{Choice: simulate.Choice{Catalog: view}, channel: i.Channel, fit: unreadable}
	if !view.Usable() {
		return o
	}
	p := view.Snapshot.Package(i.Package)
	if o.fit = lacksPackage; p == nil {
		return o
	}
	o.fit = lacksBundle
	channels := []*catalog.Channel{p.Channel(i.Channel)}
	if i.Channel == "" {
		channels = []*catalog.Channel{p.DefaultChannel()}
	}
	if channels[0] != nil {
		o.channel = channels[0].Name()
	}
	if i.Channel == "" && i.Version != "" {
		unstable := func(c *catalog.Channel) bool { return p.Unstable(c.Name()) }
		channels = slices.Concat(channels, slices.DeleteFunc(slices.Clone(p.Channels()), unstable), p.Channels())
	}
	for _, channel := range channels {
		if b := i.bundleIn(channel); b != nil {
			o.Bundle, o.channel, o.fit = b, channel.Name(), hasBundle
			break
		}
	}
	return o
}

// bundleIn returns the best bundle that fits, or nil. A version without build metadata fits all its rebuilds.
func (i Install) bundleIn(channel *catalog.Channel) *catalog.Bundle {
	if channel == nil {
		return nil
	}
	want, _ := semver.ParseTolerant(i.Version)
	candidates := channel.Order()
	if i.Version != "" { // a startingCSV may name an entry that another skips
		candidates = slices.Concat(candidates, slice.Map(channel.Entries(), func(e catalog.EntrySpec) *catalog.Bundle { return channel.Bundle(e.Name) }))
	}
	for _, b := range candidates {
		if b == nil {
			continue
		}
		if have, _ := b.Version(); i.Version == "" || have.EQ(want) && (want.Build == nil || slices.Equal(have.Build, want.Build)) {
			return b
		}
	}
	return nil
}
