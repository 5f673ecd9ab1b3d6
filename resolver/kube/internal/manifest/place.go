package manifest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/resolver/finding"
)

// An OperatorPolicy that names no namespace installs in the one that its bundle suggests, which only a catalog
// can say. Until [Cluster.Place] is told, its changes wait, and a stand-in shows that its Subscription is to come.

// fallbackNamespace is where such a policy installs if the bundle suggests none.
const fallbackNamespace = "openshift-operators"

func (c *Cluster) postpone(next change) {
	c.homeless = append(c.homeless, next)
	if next.ref.Kind != v1alpha1.SubscriptionKind {
		return
	}
	guess := c.guessNamespace(next.from.homeless)
	c.Findings = append(c.Findings, guessNote(next.in(guess)))
	if c.get(next.in(guess).ref) == nil {
		c.put(next, applied(next, nil))
	}
}

// guessNamespace returns the one that has a Subscription of that name already, if just one does.
func (c *Cluster) guessNamespace(subscription string) string {
	holders := slices.DeleteFunc(c.Store.AllNamespaces(), func(namespace string) bool {
		return c.Store.Get(v1alpha1.SubscriptionKind, namespace, subscription) == nil
	})
	if len(holders) == 1 {
		return holders[0]
	}
	return fallbackNamespace
}

func guessNote(next change) finding.Finding {
	return causeGuessedNamespace.finding(next.at, next.ref.Namespace, fmt.Sprintf(
		"%s is checked in %s, but its OperatorPolicy will prefer a namespace that the bundle suggests", label(next.ref.Kind, next.ref.Name), next.ref.Namespace))
}

// HasHomeless reports whether Place has anything to do.
func (c *Cluster) HasHomeless() bool { return len(c.homeless) > 0 }

// Place makes the changes that wait. Suggest gives the namespace that a Subscription's bundle suggests, or "", and whether that is known.
func (c *Cluster) Place(suggest func(*v1alpha1.SubscriptionSpec) (namespace string, known bool)) {
	waiting := c.homeless
	c.homeless = nil
	c.Findings = slices.DeleteFunc(slices.Clone(c.Findings), func(f finding.Finding) bool { return f.Cause.Kind == causeGuessedNamespace.kind })
	for _, next := range waiting {
		if last := c.declared[next.ref]; last.from.homeless != "" && uidOf(c.get(next.ref)) == "" {
			c.delete(next.ref)
		}
	}
	namespaces := map[string]string{} // by Subscription
	for _, next := range waiting {
		if s, ok := next.object.(*v1alpha1.Subscription); ok && s.Spec != nil {
			suggested, known := suggest(s.Spec)
			if namespaces[s.Name] = cmp.Or(suggested, fallbackNamespace); !known {
				namespaces[s.Name] = c.guessNamespace(s.Name)
				c.Findings = append(c.Findings, guessNote(next.in(namespaces[s.Name])))
			}
		}
	}
	for _, next := range waiting {
		next = next.in(cmp.Or(namespaces[next.from.homeless], c.guessNamespace(next.from.homeless)))
		next.from.homeless = ""
		c.apply(next)
	}
}

// in returns the same change for another namespace.
func (next change) in(namespace string) change {
	next.ref.Namespace, next.object = namespace, next.object.DeepCopyObject()
	next.object.(metav1.Object).SetNamespace(namespace)
	return next
}
