package check

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Namespace is the answer for one namespace.
type Namespace struct {
	Name string
	// Request has what is left of the budget.
	Request resolver.Request
	Result  *resolver.Result
	// Explanations has one for each verdict, in the same order.
	Explanations []*resolver.Explanation
	// Stock is what stock OLM would choose next, if it did not refuse the namespace.
	Stock *resolver.Result
	// Path is set if the options ask for it.
	Path *resolver.Path
}

// survey takes a completed cluster. Adjust, if set, has the last word on each request.
func survey(ctx context.Context, c Cluster, options Options, adjust func(*resolver.Request)) (*Report, error) {
	resolutions, err := resolve(ctx, c, options, adjust)
	if err != nil {
		return nil, err
	}
	judging := kube.FindingOptions{
		KubeVersion: c.KubeVersion, OpenShiftVersion: c.OpenShiftVersion, Unlisted: unlistedKinds(c, options),
		Describe: true, Puller: c.Puller, Steps: options.Path || options.AsV1, OwnResolver: options.OwnResolver,
	}
	findings, err := c.Objects.Findings(ctx, resolutions, judging)
	if err != nil {
		return nil, err
	}
	r := &Report{Cluster: c, Options: options}
	ofExtensions, err := r.surveyExtensions(ctx, resolutions, judging)
	if err != nil {
		return nil, err
	}
	if options.AsV1 {
		resolutions, findings = nil, r.failingOnV0(findings)
	}
	findings = append(findings, ofExtensions...)
	for _, resolution := range resolutions {
		if resolution.Background {
			continue
		}
		ns := Namespace{
			Name: resolution.Request.Namespace, Request: resolution.Request,
			Result: resolution.Result, Explanations: resolution.Explanations, Stock: resolution.Stock,
		}
		if options.Path {
			ns.Path = pathOf(resolution)
		}
		r.Namespaces = append(r.Namespaces, ns)
	}
	findings = slices.DeleteFunc(findings, c.hasNoneOf)
	r.nameLacks(findings)
	if len(c.Objects.ImageSets()) > 0 {
		reviewed, err := r.reviewImageSets(ctx, r.users(), r.sources())
		if err != nil {
			return nil, err
		}
		findings = append(findings, reviewed...)
	}
	r.add(slices.Concat(findings, inputFindings(c, options), catalogFindings(c, options))...)
	return r, nil
}

// add takes in findings, as the cluster's own and accepted or not.
func (r *Report) add(findings ...finding.Finding) {
	r.Findings = append(r.Findings, r.own(findings)...)
}

func (r *Report) own(findings []finding.Finding) []finding.Finding {
	for i, f := range findings {
		findings[i].Cluster = r.Cluster.Name
		// An overlay may set the channel or version, and then the edit belongs there and not in its base.
		if f.Action.Remedy != nil || f.Action.ExtensionRemedy != nil || f.Code == finding.Code(resolver.ReasonChannelNotFound) {
			if at, declared := r.Cluster.Objects.Manifest(objectOf(f)); declared && f.Subscription+f.Extension != "" {
				findings[i].Position = at
			}
		}
	}
	r.Options.Accept.Mark(findings)
	return findings
}

// resolve explains the namespaces that are asked about. The others are background, since their changes can clash.
func resolve(ctx context.Context, c Cluster, options Options, adjust func(*resolver.Request)) (resolutions []kube.Resolution, err error) {
	rules, err := versionRules(c, options)
	if err != nil {
		return nil, err
	}
	for _, name := range c.Objects.Namespaces() {
		r := kube.Resolution{Request: c.Objects.Request(name, c.Catalogs, c.GlobalNamespaces...), Background: !options.asksAbout(name)}
		if r.Background && len(r.Request.Subscriptions) == 0 {
			continue
		}
		for _, change := range []func(*resolver.Request){options.Policy, adjust} {
			if change != nil {
				change(&r.Request)
			}
		}
		r.Request.Rules = slices.Concat(r.Request.Rules, rules)
		if !r.Background {
			var explained upgrades.Explained
			if r.Request, explained, err = upgrades.Explain(ctx, r.Request); err != nil {
				return nil, fmt.Errorf("namespace %s: %w", name, err)
			}
			r.Result, r.Explanations = explained.Result, explained.Explanations
		}
		resolutions = append(resolutions, r)
	}
	return resolutions, nil
}

func versionRules(c Cluster, options Options) (rules []resolver.Rule, err error) {
	for _, each := range []struct {
		version string
		newRule func(string) (resolver.Rule, error)
	}{{c.KubeVersion, resolver.MinKubeVersion}, {c.OpenShiftVersion, resolver.MaxOpenShiftVersion}} {
		if each.version == "" || !options.VersionRules {
			continue
		}
		rule, err := each.newRule(each.version)
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func pathOf(r kube.Resolution) *resolver.Path {
	path := &resolver.Path{Steps: r.Steps, Loops: len(r.Final.Changes) > 0, Final: r.Final}
	for _, change := range slices.Concat(path.Steps...) {
		if image := change.Bundle.Image(); image != "" {
			path.Images = append(path.Images, image)
		}
	}
	slices.Sort(path.Images)
	path.Images = slices.Compact(path.Images)
	return path
}

// nameLacks says, in each finding that more input or a higher limit could change, which.
func (r *Report) nameLacks(findings []finding.Finding) {
	limits := map[finding.Subject]string{}
	for _, ns := range r.Namespaces {
		for _, e := range ns.Explanations {
			if limit := LimitOf(e); limit != "" {
				limits[finding.Subject{Namespace: ns.Name, Subscription: e.Verdict.Subscription}] = limit
			}
		}
	}
	for i := range findings {
		switch f := &findings[i]; resolver.Reason(f.Code) {
		case resolver.ReasonIneligible, resolver.ReasonMissingDependency:
			f.Action.Raise = limits[f.Subject]
		case resolver.ReasonUndecided:
			f.Action.Supply = finding.InputBudget
		case resolver.ReasonCatalogNotFound, resolver.ReasonCatalogUnavailable:
			if r.Cluster.lacksCatalog(f.Cause, f.Namespace) {
				f.Action.Supply = finding.InputCatalog
			}
		}
	}
}

// LimitOf names the field of [catalog.Limits] that has brought about a verdict, or returns "".
func LimitOf(e *resolver.Explanation) string {
	for _, fact := range e.Facts {
		if limit := catalog.LimitOf(fact.Err); limit != "" && fact.Kind != resolver.FactUnavailable {
			return limit
		}
	}
	return ""
}

// budgets returns what is left of each namespace's budget.
func (r *Report) budgets() map[string]time.Duration {
	left := map[string]time.Duration{}
	for _, ns := range r.Namespaces {
		left[ns.Name] = ns.Request.Budget
	}
	return left
}

// withoutFalseLacks takes back the claim that a catalog is yet to be supplied, where it was and has failed.
func withoutFalseLacks(f finding.Finding, catalogs []catalog.View) finding.Finding {
	if f.Action.Supply == finding.InputCatalog && f.Code != finding.NotChecked && slices.ContainsFunc(catalogs, func(view catalog.View) bool {
		return referenceTo(view.ID) == f.Cause && !view.Usable() && catalog.ReasonOf(view.Err) != catalog.ReasonNoLocation
	}) {
		f.Action.Supply, f.Next = "", "repair that catalog"
	}
	return f
}
