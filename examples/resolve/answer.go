package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// answer is all that the output formats draw on.
type answer struct {
	objects    *kube.Objects
	catalogs   []loaded
	namespaces []resolved
	now        time.Time
}

// resolved is the answer for one namespace.
type resolved struct {
	*resolver.Result
	request      resolver.Request
	explanations map[string]*resolver.Explanation // for the subscriptions that need one
	path         *resolver.Path                   // if asked for
}

func (a *answer) resolveNamespaces(ctx context.Context, opts *options) error {
	views := make([]catalog.View, len(a.catalogs))
	for i, c := range a.catalogs {
		views[i] = c.view
	}
	namespaces := a.objects.Namespaces()
	if opts.namespace != "" {
		namespaces = []string{opts.namespace}
	}
	for _, namespace := range namespaces {
		request := a.objects.Request(namespace, views, opts.globalNamespaces...)
		request.OnOutage, request.Rules = opts.onOutage, opts.rules
		request.ProvidedAPIs, request.NoAdoption = opts.providedAPIs, opts.noAdoption
		ns, err := resolveNamespace(ctx, request, opts.path)
		if err != nil {
			return fmt.Errorf("namespace %s: %w", namespace, err)
		}
		a.namespaces = append(a.namespaces, ns)
	}
	return nil
}

func resolveNamespace(ctx context.Context, request resolver.Request, withPath bool) (ns resolved, err error) {
	ns = resolved{request: request, explanations: map[string]*resolver.Explanation{}}
	if ns.Result, err = resolver.Resolve(ctx, request); err != nil {
		return ns, err
	}
	for _, v := range ns.Subscriptions {
		if v.Reason != "" || v.PassedOver != nil || v.Provisional != nil {
			if ns.explanations[v.Subscription], err = resolver.Explain(ctx, request, v.Subscription); err != nil {
				return ns, err
			}
		}
	}
	if withPath {
		ns.path, err = resolver.UpgradePath(ctx, request)
	}
	return ns, err
}

func (a *answer) blocked() bool {
	return slices.ContainsFunc(a.namespaces, func(ns resolved) bool {
		return slices.ContainsFunc(ns.Subscriptions, func(v resolver.Verdict) bool { return v.Outcome == resolver.OutcomeBlocked })
	})
}
