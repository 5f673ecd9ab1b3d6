// Package olmv1 says what OLM v1 will do with a cluster's ClusterExtensions, what it
// has recorded in them, and what it would do in place of OLM v0.
package olmv1

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/olmv0"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// Options hold what a survey needs beside the objects and the request.
type Options struct {
	// Of FindingOptions, only OpenShiftVersion, Unlisted, Describe and Puller apply.
	olmv0.FindingOptions
	// Resolutions are OLM v0's, as its findings left them. Their changes can clash with an extension's.
	Resolutions []olmv0.Resolution
	// Namespaces, if there are any, are those in which an extension must install to be reported on.
	Namespaces []string
	// AsV1 replaces each Subscription of the Resolutions by an extension. They need their Steps.
	AsV1 bool
}

// Survey is what OLM v1 will make of a cluster.
type Survey struct {
	// Request has every extension and catalog, those that stand for OLM v0's included.
	Request extension.Request
	// Extensions are those reported on, by name.
	Extensions []Answer
	// Findings come by extension, each one's root cause first. The notes of what was not checked come last.
	Findings []finding.Finding
}

// Answer is one extension, and its upgrades to their end.
type Answer struct {
	extension.Extension
	// Namespace is where it installs.
	Namespace string
	Path      *extension.Path
	// Subscription names the one in that namespace which it would replace, if any.
	Subscription string
	// Manifest is then its ClusterExtension, and CatalogManifest the ClusterCatalog that it selects.
	Manifest, CatalogManifest *unstructured.Unstructured
}

// Inspect fails only if ctx ends, or the request or a version is malformed.
func Inspect(ctx context.Context, objects *store.Store, request extension.Request, options Options) (*Survey, error) {
	var moves map[string]*move
	if options.AsV1 {
		request, moves = migrate(objects, request, options.Resolutions)
	}
	survey := &Survey{Request: request}
	if len(request.Extensions) == 0 {
		return survey, nil
	}
	in := &inspector{stepChecks: newStepChecks(objects, request, options.FindingOptions, moves), request: request, skipped: skippedChecks{}}
	if err := in.findNextRelease(); err != nil {
		return nil, err
	}
	// Every extension's steps are known before any is judged, since they can clash.
	for _, e := range request.Extensions {
		path, err := extension.UpgradePath(ctx, request, e)
		if err != nil {
			return nil, fmt.Errorf("extension %s: %w", e.Name, err)
		}
		a := Answer{Extension: e, Path: path}
		if m := moves[e.Name]; m != nil {
			a.Namespace, a.Subscription = m.subscription.Namespace, m.subscription.Name
			a.Manifest, a.CatalogManifest = m.manifest(e), m.catalogManifest()
		} else if object := in.object(e); object != nil {
			a.Namespace = object.Spec.Namespace
		}
		in.owners.addPath(e, path)
		if len(options.Namespaces) == 0 || slices.Contains(options.Namespaces, a.Namespace) {
			survey.Extensions = append(survey.Extensions, a)
		}
	}
	if !options.AsV1 {
		in.owners.addChanges(options.Resolutions)
	}
	for _, a := range survey.Extensions {
		survey.Findings = append(survey.Findings, in.findings(ctx, a)...)
	}
	survey.Findings = append(survey.Findings, in.skipped.notes(in.fromCluster())...)
	// A search that was cut short looks like one that found no cure.
	return survey, ctx.Err()
}

// inspector holds what the extensions of one survey share.
type inspector struct {
	*stepChecks
	request     extension.Request
	nextRelease nextRelease
	skipped     skippedChecks
}

func (in *inspector) findings(ctx context.Context, a Answer) []finding.Finding {
	w := in.judgeWay(ctx, a.Extension, a.Path)
	in.skipped.add(w.skipped...)
	foreseen := slices.Concat(in.admission(a), in.foreseen(ctx, a, w), in.refusedCatalogs(ctx, a))
	findings := slices.Concat(foreseen, in.recorded(a, foreseen), in.sharedAPIs(w), in.clusterUpgrade(ctx, a, w))
	position := in.objects.Position(store.ExtensionKind, "", a.Name)
	if m := in.moves[a.Name]; m != nil {
		findings, position = append(m.blameSource(findings), in.migration(ctx, a, m)...), m.position
	}
	for i := range findings {
		f := &findings[i]
		f.Extension, f.Position, f.Message, f.Next = a.Name, position, text.Status(f.Message), text.Status(f.Next)
		if f.Cause == (finding.Reference{}) {
			f.Cause = finding.Reference{Kind: store.ExtensionKind, Name: a.Name}
		}
	}
	slices.SortStableFunc(findings, finding.Compare)
	return findings
}

// fromCluster reports whether any operator's object has been in a cluster, and is not just a manifest.
func (in *inspector) fromCluster() bool {
	return slices.ContainsFunc(in.request.Extensions, func(e extension.Extension) bool {
		object := in.object(e)
		return e.Installed.Name != "" || object != nil && object.UID != ""
	})
}

func catalogReference(name string) finding.Reference {
	return finding.Reference{Kind: store.ClusterCatalogKind, Name: name}
}
