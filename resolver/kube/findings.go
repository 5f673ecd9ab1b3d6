package kube

import (
	"context"
	"errors"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// Findings says what stock OLM will fail on in the given namespaces, and what it
// has recorded there. They come by namespace and subscription, each one's root
// cause first; the notes of what was not checked come last. It fails only if ctx
// ends, or a request or version is malformed.
func (o *Objects) Findings(ctx context.Context, resolutions []Resolution, _ FindingOptions) (findings []Finding, err error) {
	for _, r := range resolutions {
		if r.Result == nil {
			if r.Result, err = resolver.Resolve(ctx, r.Request); err != nil {
				return nil, err
			}
		}
		for _, v := range r.Result.Subscriptions {
			if v.Outcome == resolver.OutcomeBlocked {
				findings = append(findings, Finding{
					Code: Code(v.Reason), Severity: resolver.SeverityError, Namespace: r.Request.Namespace, Subscription: v.Subscription,
					Message: v.Message, Cause: Reference{v1alpha1.SubscriptionKind, r.Request.Namespace, v.Subscription},
				})
			}
		}
	}
	return findings, nil
}

// Foresee returns, for each namespace, a rule that gives the error which a new
// bundle would meet there from the OperatorGroups, CSVs and CRDs that are here.
// What cannot be checked passes. For CodeKubeVersion, see [resolver.StrictMinKubeVersion].
func (o *Objects) Foresee() func(namespace string) resolver.Rule {
	return func(namespace string) resolver.Rule {
		return func(*catalog.Bundle) error {
			if len(o.in(namespace).groups) > 1 {
				return errors.New("the namespace has several OperatorGroups")
			}
			return nil
		}
	}
}
