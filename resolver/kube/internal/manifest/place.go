package manifest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/resolver/finding"
)

// fallbackNamespace is where an OperatorPolicy installs if neither it nor the bundle names a namespace.
const fallbackNamespace = "openshift-operators"

// locate moves an object of an OperatorPolicy that names no namespace to the one that has its Subscription already.
func (c *Cluster) locate(next change) change {
	holders := slices.DeleteFunc(c.Store.AllNamespaces(), func(namespace string) bool {
		return c.Store.Get(v1alpha1.SubscriptionKind, namespace, next.from.homeless) == nil
	})
	if len(holders) == 1 {
		return next.in(holders[0])
	}
	if next.from.impliesGroup && !next.partial {
		note := causeGuessedNamespace.finding(next.at, next.ref.Namespace, fmt.Sprintf(
			"%s is checked in %s, but its OperatorPolicy will prefer a namespace that the bundle suggests", label(next.ref.Kind, next.ref.Name), next.ref.Namespace))
		note.Cause.Name = next.ref.Name
		c.Findings = append(c.Findings, note)
	}
	return next
}

// Homeless returns, by name, the new Subscriptions whose OperatorPolicies leave their namespace to the bundle.
func (c *Cluster) Homeless() (subscriptions []*v1alpha1.Subscription) {
	all := c.Store.In(fallbackNamespace).Subscriptions
	for _, name := range slices.Sorted(maps.Keys(all)) {
		s, ref := all[name].Object, finding.Reference{Kind: v1alpha1.SubscriptionKind, Namespace: fallbackNamespace, Name: name}
		if c.declared[ref].from.homeless != "" && s.Spec != nil && s.UID == "" && !hasStatus(s) {
			subscriptions = append(subscriptions, s)
		}
	}
	return subscriptions
}

// Place settles one of [Cluster.Homeless], with its policy's OperatorGroup, in the namespace that its bundle suggests, if any.
func (c *Cluster) Place(subscription, suggested string) {
	c.Findings = slices.DeleteFunc(slices.Clone(c.Findings), func(f finding.Finding) bool {
		return f.Cause == finding.Reference{Kind: causeGuessedNamespace.kind, Name: subscription}
	})
	if suggested == "" || suggested == fallbackNamespace {
		return
	}
	moving := slices.DeleteFunc(slices.Collect(maps.Values(c.declared)), func(made change) bool {
		return made.from.homeless != subscription || made.ref.Namespace != fallbackNamespace
	})
	for _, next := range moving {
		if uidOf(c.get(next.ref)) == "" {
			next.object = c.get(next.ref) // with what other policies have added
			c.delete(next.ref)
		}
		next.from.homeless, next.partial = "", false
		c.apply(next.in(suggested))
	}
}

// in returns the same change for another namespace.
func (next change) in(namespace string) change {
	next.ref.Namespace, next.object = namespace, next.object.DeepCopyObject()
	next.object.(metav1.Object).SetNamespace(namespace)
	return next
}
