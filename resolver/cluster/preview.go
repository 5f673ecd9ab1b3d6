package cluster

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// PreviewOptions configure [Catalogs.Preview].
type PreviewOptions struct {
	// With has objects that are applied together with the proposal: its OperatorGroup, say, or more Subscriptions.
	With []client.Object
	// Delete has objects that are deleted first.
	Delete []client.Object
	// OwnResolver says that the cluster runs this resolver in place of OLM's.
	OwnResolver bool
	// Policy, if set, adjusts each request.
	Policy Policy
	// Puller, such as an image.Source, gets the manifests of the bundles being judged, where their catalogs do not
	// hold them. A tenant's catalog can name any image, so give it only credentials that tenants may use.
	Puller catalog.Puller
	// KubeVersion and OpenShiftVersion stand in for the cluster's. The first is
	// learned only by Catalogs that belong to a manager.
	KubeVersion, OpenShiftVersion string
}

// Preview is what would come of a proposal.
type Preview struct {
	// WillWork says that all that is proposed would install, and harm nothing else. If not, Findings say why.
	WillWork bool
	// Findings are those of the proposed operators, those that they would bring upon others,
	// and the notes of what was not checked. The gravest come first, and otherwise in that order.
	Findings []finding.Finding

	// Verdict is that of the first Subscription proposed, which the next three fields are about too.
	Verdict resolver.Verdict
	// OLMChoice is the bundle that the cluster's resolver would give it next, or nil if that would fail.
	// If no Subscription is proposed, it is that of the first ClusterExtension.
	OLMChoice *catalog.Bundle
	// Remedies are edits that would get it a better verdict, or past a failure. Each was tried.
	Remedies []resolver.Remedy
	// Difference is what would change in its namespace. Its Verdicts are those of the others.
	Difference resolver.Difference

	// Extension is the verdict of the first ClusterExtension proposed.
	Extension extension.Verdict
	// Report has every namespace concerned, as it would be.
	Report *check.Report
}

// Preview says what would come of applying an object, such as a Subscription or a ClusterExtension, and writes nothing.
// If one of that name exists, the proposal is an edit of it. It may be nil if the options have something to apply or delete.
//
// It waits for the first load of the catalogs that the namespaces can see, but for
// no more than half of the time that ctx has left. A catalog that has not loaded
// by then is unavailable, and the verdict says whether that matters. For the catalogs
// of Subscriptions that are pending elsewhere it waits five seconds at most.
func (c *Catalogs) Preview(ctx context.Context, proposal client.Object, options PreviewOptions) (*Preview, error) {
	apply := options.With
	if !isNil(proposal) {
		apply = append([]client.Object{proposal}, apply...)
	}
	if err := c.learnGlobals(ctx); err != nil {
		return nil, err
	}
	namespaces, err := c.concerned(ctx, slices.Concat(apply, options.Delete))
	if err != nil {
		return nil, err
	}
	patience := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		patience, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	cluster := check.Cluster{Objects: new(kube.Objects)}
	if len(namespaces) > 0 {
		if cluster, err = c.readLoaded(ctx, patience, namespaces, apply); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(slices.Concat(apply, options.Delete), isOfV1) {
		if err := c.readExtensions(ctx, patience, &cluster); err != nil {
			return nil, err
		}
	}
	known, err := c.versions(ctx)
	if err != nil {
		return nil, err
	}
	cluster.KubeVersion, cluster.OpenShiftVersion = cmp.Or(options.KubeVersion, known.kube), cmp.Or(options.OpenShiftVersion, known.openShift)
	cluster.OpenShift, cluster.Puller = known.isOpenShift, options.Puller
	around, err := c.readSurroundings(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.loadNeighbours(ctx, patience, c.neighbours(around, namespaces)); err != nil {
		return nil, err
	}
	asRuntime := func(object client.Object) runtime.Object { return object }
	change := check.Proposal{Apply: slice.Map(apply, asRuntime), Delete: slice.Map(options.Delete, asRuntime)}
	change.Catalogs = c.readProposed(patience, cluster.Objects, change)
	report, err := c.survey(ctx, c.live, cluster, around, check.Options{
		Namespaces: namespaces, Policy: options.Policy.onDefaults, OwnResolver: options.OwnResolver, Proposal: change,
	})
	if err != nil {
		return nil, err
	}
	return previewOf(report), nil
}

func isNil(object client.Object) bool { return object == nil || reflect.ValueOf(object).IsZero() }

var errNoV1 = errors.New("the cluster does not run OLM v1")

// concerned returns the namespaces of OLM v0's objects and, if one is or may hold a global catalog, all that have a Subscription.
func (c *Catalogs) concerned(ctx context.Context, objects []client.Object) (namespaces []string, err error) {
	if len(objects) == 0 {
		return nil, errors.New("there is nothing to preview")
	}
	var proposed kube.Objects
	global := false
	for _, object := range objects {
		if isNil(object) || object.GetNamespace() == "" && !isOfV1(object) || object.GetName() == "" {
			return nil, errors.New("an object needs a name to be previewed, and a namespace or else the apiVersion and kind of OLM v1")
		}
		if !isOfV1(object) {
			namespaces = append(namespaces, object.GetNamespace())
		}
		proposed.Add(object)
		_, err := proposed.ConfigMapData(object.GetNamespace(), object.GetName())
		global = global || err == nil && slices.Contains(c.globals(), object.GetNamespace())
	}
	if global || slices.ContainsFunc(proposed.CatalogSources(), func(s *v1alpha1.CatalogSource) bool { return slices.Contains(c.globals(), s.Namespace) }) {
		subscriptions, err := list(ctx, c.live, subscriptionKind, metav1.NamespaceAll)
		if err != nil {
			return nil, err
		}
		for _, s := range subscriptions {
			namespaces = append(namespaces, s.GetNamespace())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(namespaces))), nil
}

// readLoaded reads namespaces after waiting, while patience lasts, for the first loads of the catalogs that they would
// see. It asks the API server, since a proposal often comes a moment after its CatalogSource or OperatorGroup.
func (c *Catalogs) readLoaded(ctx, patience context.Context, namespaces []string, apply []client.Object) (cluster check.Cluster, err error) {
	read := func() error {
		cluster.Objects = new(kube.Objects)
		if cluster.Catalogs, _, err = c.sync(ctx, c.live, cluster.Objects, slices.Concat(namespaces, c.globals())...); err != nil {
			return err
		}
		return addNamespaced(ctx, c.live, cluster.Objects, namespaces...)
	}
	if err := read(); err != nil {
		return cluster, err
	}
	after := cluster.Objects.Clone()
	for _, object := range apply {
		after.Apply(object)
	}
	var loading []string
	for _, namespace := range namespaces {
		for _, view := range after.Request(namespace, cluster.Catalogs, c.globals()...).Catalogs {
			if onFirstLoad(view) {
				loading = append(loading, view.ID.Namespace)
			}
		}
	}
	if loading == nil {
		return cluster, nil
	}
	if err := c.await(patience, loading...); err != nil {
		return cluster, err
	}
	return cluster, read()
}

func previewOf(report *check.Report) *Preview {
	p := &Preview{WillWork: report.Preview.WillWork, Findings: report.Preview.Findings, Report: report}
	first := finding.Subject{}
	if i := slices.IndexFunc(report.Preview.Proposed, func(s finding.Subject) bool { return s.Subscription != "" }); i >= 0 {
		first = report.Preview.Proposed[i]
	}
	for _, e := range report.Preview.Effects {
		if first.Namespace = cmp.Or(first.Namespace, e.Namespace); e.Namespace == first.Namespace {
			p.Difference = e.Difference
		}
	}
	for _, s := range slices.Backward(report.Preview.Proposed) {
		if i := slices.IndexFunc(report.Extensions, func(e kube.Extension) bool { return e.Name == s.Extension }); i >= 0 {
			p.Extension = report.Extensions[i].Path.First()
			p.OLMChoice = p.Extension.Bundle
		}
	}
	refused := false
	for _, f := range p.Findings {
		if f.Subject == first && f.Action.Remedy != nil {
			p.Remedies = append(p.Remedies, *f.Action.Remedy)
		}
		refused = refused || f.Subject == first && f.Code == finding.RefusedByOLM
	}
	for _, ns := range report.Namespaces {
		i := slices.IndexFunc(ns.Explanations, func(e *resolver.Explanation) bool { return e.Verdict.Subscription == first.Subscription })
		if ns.Name != first.Namespace || i < 0 {
			continue
		}
		p.Verdict, p.OLMChoice = ns.Explanations[i].Verdict, ns.Explanations[i].Verdict.Bundle
		if stock, _ := ns.Stock.Verdict(first.Subscription); !report.Options.OwnResolver {
			p.OLMChoice = stock.Bundle
		}
		if refused {
			p.OLMChoice = nil
		}
		if p.Remedies == nil || p.Verdict.Reason != "" {
			p.Remedies = ns.Explanations[i].Remedies
		}
	}
	return p
}
