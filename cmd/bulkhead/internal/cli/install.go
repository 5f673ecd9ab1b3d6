package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// proposal is what --install has added to the objects.
type proposal struct {
	// before is the namespace without it.
	before        resolver.Request
	subscriptions []string
}

// installNamespace is that of -n, or else the one that ships with OLM for operators that watch all namespaces.
func (s *state) installNamespace() string {
	const marketplace = "openshift-marketplace"
	switch {
	case s.flags.namespace != "":
		return s.flags.namespace
	case s.openShiftVersion != "" || slices.ContainsFunc(s.declared, func(d declared) bool { return d.spec.ID.Namespace == marketplace }):
		return "openshift-operators"
	}
	return "operators"
}

func (s *state) propose() (*proposal, error) {
	p := &proposal{before: s.request(s.installNamespace(), viewsOf(s.catalogs))}
	if len(p.before.Catalogs) == 0 {
		return nil, errors.New("--install: namespace " + p.before.Namespace + " sees no catalog: give --catalog, -n or --global-namespace")
	}
	for _, argument := range s.flags.installs {
		name, channel, _ := strings.Cut(argument, "/")
		if name == "" {
			return nil, usagef("--install %q: want PACKAGE or PACKAGE/CHANNEL", argument)
		}
		subscription := s.subscriptionTo(p.before, name, channel)
		s.objects.Add(subscription)
		p.subscriptions = append(p.subscriptions, subscription.Name)
	}
	return p, nil
}

// queueLast dates the subscriptions that were never in a cluster, so that the proposed
// ones are newer than even those written by hand. A nil proposal does nothing.
func (p *proposal) queueLast(request *resolver.Request) {
	if p == nil || request.Namespace != p.before.Namespace {
		return
	}
	afterAnyRealOne := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range request.Subscriptions {
		s := &request.Subscriptions[i]
		existed := slices.ContainsFunc(p.before.Subscriptions, func(old resolver.Subscription) bool { return old.Name == s.Name })
		if !existed {
			s.Created = afterAnyRealOne.Add(time.Hour)
		} else if s.Created.IsZero() {
			s.Created = afterAnyRealOne
		}
	}
}

// subscriptionTo returns a new subscription or, since a namespace can follow a
// package only once, the present one moved to the channel.
func (s *state) subscriptionTo(request resolver.Request, name, channel string) *v1alpha1.Subscription {
	taken := map[string]bool{}
	for _, present := range s.objects.Subscriptions(request.Namespace) {
		if present.Spec != nil && present.Spec.Package == name {
			moved := present.DeepCopy()
			moved.Spec.Channel = cmp.Or(channel, moved.Spec.Channel)
			return moved
		}
		taken[present.Name] = true
	}
	objectName := text.ObjectName(name)
	for taken[objectName] {
		objectName = text.ObjectName(objectName + "-new")
	}
	source := slices.MaxFunc(request.Catalogs, func(a, b catalog.View) int {
		return cmp.Or(cmp.Compare(promise(a, name, channel), promise(b, name, channel)), cmp.Compare(a.Priority, b.Priority))
	})
	return &v1alpha1.Subscription{
		ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: objectName},
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSourceNamespace: source.ID.Namespace, CatalogSource: source.ID.Name, Package: name, Channel: channel,
		},
	}
}

// promise ranks a catalog as the source of a package's channel.
func promise(view catalog.View, name, channel string) int {
	const lacksPackage, unknown, lacksChannel, hasBoth = 0, 1, 2, 3
	if !view.Usable() {
		return unknown
	}
	switch p := view.Snapshot.Package(name); {
	case p == nil:
		return lacksPackage
	case channel != "" && p.Channel(channel) == nil:
		return lacksChannel
	}
	return hasBoth
}
