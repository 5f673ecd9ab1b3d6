package check

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// surveyExtensions sets the report's extensions, and returns their findings. The resolutions are OLM v0's.
func (r *Report) surveyExtensions(ctx context.Context, resolutions []kube.Resolution, options kube.FindingOptions) ([]finding.Finding, error) {
	request := r.Cluster.Objects.ExtensionRequest(r.Cluster.Catalogs)
	if len(request.Extensions) > 0 || r.Options.AsV1 {
		policy := r.Options.policy()
		request.OnOutage, request.Budget, request.AvoidChannels = policy.OnOutage, policy.Budget, policy.AvoidChannels
	}
	asked := kube.ExtensionOptions{FindingOptions: options, Resolutions: resolutions, Namespaces: r.Options.Namespaces, AsV1: r.Options.AsV1}
	if r.Options.everyExtension {
		asked.Namespaces = nil
	}
	survey, err := r.Cluster.Objects.SurveyExtensions(ctx, request, asked)
	if err != nil {
		return nil, err
	}
	r.ExtensionRequest, r.Extensions = survey.Request, survey.Extensions
	return survey.Findings, nil
}

// Movable returns, after a survey with AsV1, the extensions that would replace a Subscription
// and have no gap, and the ClusterCatalogs that they select, each once.
func (r *Report) Movable() (extensions []kube.Extension, catalogs []*unstructured.Unstructured) {
	stopped := map[string]bool{}
	for _, gap := range r.Gaps() {
		stopped[gap.Extension] = true
	}
	for _, e := range r.Extensions {
		if e.Subscription == "" || stopped[e.Name] {
			continue
		}
		extensions = append(extensions, e)
		if !slices.ContainsFunc(catalogs, func(c *unstructured.Unstructured) bool { return c.GetName() == e.CatalogManifest.GetName() }) {
			catalogs = append(catalogs, e.CatalogManifest)
		}
	}
	return extensions, catalogs
}

// hasExtensions reports whether there is a ClusterExtension.
func (c Cluster) hasExtensions() bool { return len(c.Objects.ExtensionRequest(nil).Extensions) > 0 }

// askedExtensions returns the request for just those that are reported on.
func (r *Report) askedExtensions() extension.Request {
	request := r.ExtensionRequest
	request.Extensions = slice.Map(r.Extensions, func(e kube.Extension) extension.Extension { return e.Extension })
	return request
}

// failingOnV0 warns each extension that would replace a Subscription whose operator is not running. A move may not cure that.
// A CSV that is missing stays an error: without it, nothing says what that operator requires of the others.
func (r *Report) failingOnV0(findings []finding.Finding) (kept []finding.Finding) {
	for _, f := range findings {
		i := slices.IndexFunc(r.Extensions, func(e kube.Extension) bool { return e.Namespace == f.Namespace && e.Subscription == f.Subscription })
		if i < 0 || f.Subscription == "" {
			continue
		}
		switch f.Subject, f.Consequence = (finding.Subject{Extension: r.Extensions[i].Name}), false; f.Code {
		case finding.CSVFailed, finding.CSVPending:
			f.Severity = resolver.SeverityWarning
			kept = append(kept, f)
		case finding.CSVMissing:
			kept = append(kept, f)
		}
	}
	return kept
}
