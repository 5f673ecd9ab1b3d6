package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// PreviewOptions configure [Catalogs.Preview].
type PreviewOptions struct {
	// Policy, if set, adjusts the request.
	Policy Policy
	// KubeVersion and OpenShiftVersion are the cluster's, for findings. Catalogs
	// that belong to a manager learn them by themselves.
	KubeVersion, OpenShiftVersion string
}

// Preview is what would come of applying a Subscription.
type Preview struct {
	// Verdict is the Subscription's own.
	Verdict resolver.Verdict
	// Findings are its own, the root cause first; then those that it would bring
	// upon others in the namespace; then the notes of what was not checked.
	Findings []finding.Finding
	// Difference is what it would change in the namespace. Its Verdicts are the others'.
	Difference resolver.Difference
}

// Preview resolves a Subscription's namespace without it and with it, and writes
// nothing. If one of that name exists, the proposal is an edit of it.
//
// It waits for the first load of the catalogs that the namespace can see, but for
// no more than half of the time that ctx has left. A catalog that has not loaded
// by then is unavailable, and the verdict says whether that matters.
func (c *Catalogs) Preview(ctx context.Context, proposal *v1alpha1.Subscription, options PreviewOptions) (*Preview, error) {
	if proposal == nil || proposal.Namespace == "" || proposal.Name == "" {
		return nil, errors.New("a Subscription needs a namespace and a name to be previewed")
	}
	n, err := c.readLoaded(ctx, proposal.Namespace, options.Policy)
	if err != nil {
		return nil, err
	}
	findingOptions, err := c.versions.findingOptions(ctx)
	if err != nil {
		return nil, err
	}
	findingOptions.KubeVersion = cmp.Or(options.KubeVersion, findingOptions.KubeVersion)
	findingOptions.OpenShiftVersion = cmp.Or(options.OpenShiftVersion, findingOptions.OpenShiftVersion)
	if err := c.addEvidence(ctx, n, true); err != nil {
		return nil, err
	}
	examine := func() (*resolver.Result, []finding.Finding, error) {
		resolution, err := c.resolve(ctx, c.request(n.objects, proposal.Namespace, n.request.Catalogs, options.Policy))
		if err != nil {
			return nil, nil, err
		}
		findings, err := c.findings(ctx, n.objects, resolution, findingOptions)
		return resolution.Result, findings, err
	}
	before, findingsBefore, err := examine()
	if err != nil {
		return nil, err
	}
	n.objects.Add(asStored(proposal, n.objects.Subscriptions(proposal.Namespace)))
	after, findingsAfter, err := examine()
	if err != nil {
		return nil, err
	}

	preview := &Preview{Findings: broughtBy(proposal.Name, findingsBefore, findingsAfter), Difference: resolver.Diff(before, after)}
	preview.Verdict, _ = after.Verdict(proposal.Name)
	preview.Difference.Verdicts = slices.DeleteFunc(preview.Difference.Verdicts, func(d resolver.VerdictDifference) bool {
		return d.Subscription == proposal.Name
	})
	return preview, nil
}

// readLoaded reads a namespace after waiting for first loads, as Preview describes. It asks the
// API server, since a proposal often comes a moment after its CatalogSource or OperatorGroup.
func (c *Catalogs) readLoaded(ctx context.Context, namespace string, policy Policy) (*namespaceState, error) {
	n, err := c.read(ctx, c.live, namespace, policy)
	if err != nil {
		return nil, err
	}
	var loading []string
	for _, view := range n.request.Catalogs {
		if onFirstLoad(view) {
			loading = append(loading, view.ID.Namespace)
		}
	}
	if loading == nil {
		return n, nil
	}
	patience := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		patience, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	if err := c.cache.WaitFor(patience, loading...); err != nil && patience.Err() == nil {
		return nil, err
	}
	return c.read(ctx, c.live, namespace, policy)
}

// asStored returns a proposal as the API server would keep it. An edit has the age and
// the status of the original, and a new Subscription is younger than all and has none.
func asStored(proposal *v1alpha1.Subscription, existing []*v1alpha1.Subscription) *v1alpha1.Subscription {
	s := proposal.DeepCopy()
	s.CreationTimestamp, s.Status = metav1.Time{}, v1alpha1.SubscriptionStatus{}
	for _, original := range existing {
		if original.Name == s.Name {
			s.CreationTimestamp, s.UID, s.Status = original.CreationTimestamp, original.UID, original.Status
		}
	}
	return s
}

// broughtBy returns a subscription's findings, and then what else is new or unchecked.
func broughtBy(subscription string, before, after []finding.Finding) []finding.Finding {
	type identity struct {
		subscription string
		code         finding.Code
		cause        finding.Reference
	}
	old := map[identity]bool{}
	for _, f := range before {
		old[identity{f.Subscription, f.Code, f.Cause}] = true
	}
	var own, others []finding.Finding
	for _, f := range after {
		switch {
		case f.Subscription == subscription:
			own = append(own, f)
		case f.Code == finding.NotChecked || !old[identity{f.Subscription, f.Code, f.Cause}]:
			others = append(others, f)
		}
	}
	return append(own, others...)
}
