package olmv1

import (
	"context"
	"errors"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/inside"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/olmv0"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// Step is one bundle that an extension would install, now or on a later version of the cluster.
type Step struct {
	// Catalogs is a request with the catalogs of that time.
	Catalogs extension.Request
	// Before is the extension just before the step, and Verdict its answer.
	Before  extension.Extension
	Verdict extension.Verdict
	// OpenShiftVersion may be unknown.
	OpenShiftVersion string
}

// Foresee returns a test of any step of the request's extensions. It gives one finding for each
// cause for which OLM v1 would refuse the step. What cannot be checked passes.
func Foresee(objects *store.Store, request extension.Request, options olmv0.FindingOptions) func(context.Context, Step) []finding.Finding {
	checks := newStepChecks(objects, request, options, nil)
	return func(ctx context.Context, step Step) []finding.Finding { return checks.judge(ctx, step).failures }
}

// stepChecks say whether OLM v1 will install a bundle that it has chosen, given the rest of the cluster.
type stepChecks struct {
	objects *store.Store
	options olmv0.FindingOptions
	moves   map[string]*move // by extension
	owners  owners
	// present has what each extension has installed now, and reached all that it has or was judged to install.
	present  map[string]extension.Installed
	reached  map[installation]*installedBundle
	contents map[*catalog.Bundle]contents
	compared map[upgrade]comparison
}

// installation is an extension with one bundle.
type installation struct{ extension, bundle string }

type installedBundle struct {
	simulate.Choice
	// stored has, by CRD, the versions that the steps up to it have stored objects in.
	stored map[string][]string
}

type contents struct {
	inside.Contents
	err error
}

func newStepChecks(objects *store.Store, request extension.Request, options olmv0.FindingOptions, moves map[string]*move) *stepChecks {
	c := &stepChecks{
		objects: objects, options: options, moves: moves, owners: installedOwners(objects, moves), present: map[string]extension.Installed{},
		reached: map[installation]*installedBundle{}, contents: map[*catalog.Bundle]contents{}, compared: map[upgrade]comparison{},
	}
	for _, e := range request.Extensions {
		c.present[e.Name] = e.Installed
		if b := c.installed(request, e).Bundle; b != nil {
			c.owners.add(b, owner{extension: e.Name, installed: true})
		}
	}
	return c
}

// object returns nil for an extension that has none.
func (c *stepChecks) object(e extension.Extension) *store.ClusterExtension {
	return c.objects.In("").Extensions[e.Name].Object
}

// installed returns what an extension has. Its Bundle is nil if that is nothing, or is not known.
func (c *stepChecks) installed(catalogs extension.Request, e extension.Extension) *installedBundle {
	at := installation{e.Name, e.Installed.Name}
	if c.reached[at] == nil {
		b, from := catalogs.InstalledBundle(e)
		if m := c.moves[e.Name]; b == nil && m != nil {
			b = m.csv
		}
		c.reached[at] = &installedBundle{Choice: simulate.Choice{Catalog: viewOf(catalogs, from), Bundle: b}}
	}
	return c.reached[at]
}

func viewOf(catalogs extension.Request, id catalog.ID) catalog.View {
	if i := slices.IndexFunc(catalogs.Catalogs, func(c extension.Catalog) bool { return c.ID == id }); i >= 0 {
		return catalogs.Catalogs[i].View
	}
	return catalog.View{}
}

// read fetches a bundle's manifests, once.
func (c *stepChecks) read(ctx context.Context, choice simulate.Choice) contents {
	if !c.options.Describe || choice.Bundle == nil {
		return contents{err: catalog.ErrNoManifests}
	}
	from := func(snapshot *catalog.Snapshot) (found contents) {
		var manifests [][]byte
		if manifests, found.err = snapshot.Manifests(ctx, choice.Bundle, c.options.Puller); found.err == nil {
			found.Contents, found.err = inside.Read(manifests)
		}
		return found
	}
	found, known := c.contents[choice.Bundle]
	if !known {
		// A catalog may hold only some of what the image does.
		if found = from(choice.Catalog.Snapshot); found.Partial || errors.Is(found.err, catalog.ErrNoManifests) {
			if pulled := from(nil); pulled.err == nil || found.err != nil {
				found = pulled
			}
		}
		c.contents[choice.Bundle] = found
	}
	return found
}

// judgement is what will go wrong with one step, and what is not known.
type judgement struct {
	bundle *catalog.Bundle
	// failures have, as their messages, clauses about the bundle.
	failures []finding.Finding
	skipped  []skippedCheck
}

func (j *judgement) fail(code finding.Code, why, next string) {
	j.failures = append(j.failures, errorFinding(code, text.Status(why), next))
	j.failures[len(j.failures)-1].Bundles = []string{j.bundle.Name()}
}

func (j *judgement) lack(what lack) {
	j.skipped = append(j.skipped, skippedCheck{lack: what, bundle: j.bundle.Name()})
}

// lackContents notes that manifests which the judgement needs could not be had.
func (j *judgement) lackContents(err error) {
	if err == nil || errors.Is(err, catalog.ErrNoManifests) {
		j.lack(lackManifests)
	} else {
		j.skipped = append(j.skipped, skippedCheck{lackFetch, j.bundle.Name(), err})
	}
}

const askAuthors = "ask the operator's authors for a bundle that OLM v1 supports; until then, install it with a Subscription"

func (c *stepChecks) judge(ctx context.Context, step Step) judgement {
	choice := simulate.Choice{Catalog: viewOf(step.Catalogs, step.Verdict.Catalog), Bundle: step.Verdict.Bundle}
	j := judgement{bundle: choice.Bundle}
	if c.options.Describe {
		simulate.Describe(ctx, []simulate.Choice{choice}) // on a failure the modes stay unknown
	}
	if _, known := j.bundle.InstallModes(); !known {
		j.lack(lackMetadata)
	}
	for _, refusal := range extension.Refusals(j.bundle) {
		j.fail(finding.Code(refusal.Reason), refusal.Message, askAuthors)
	}
	found := c.read(ctx, choice)
	c.checkOwners(&j, step, found.CRDs)
	if found.err != nil || found.Partial {
		j.lackContents(found.err)
	}
	if len(found.Refusals) > 0 {
		j.fail(finding.UnsupportedBundle, text.List(found.Refusals, "and", 2), "tell the operator's authors")
	}
	if found.Webhooks {
		j.checkWebhooks(step.OpenShiftVersion)
	}
	c.checkCRDs(ctx, &j, step, choice, found.CRDs)
	return j
}

func (j *judgement) checkWebhooks(openShift string) {
	switch release, err := platform.OpenShift(openShift); {
	case err != nil:
		j.lack(lackOpenShiftVersion)
	case release.LE(semver.Version{Major: 4, Minor: 20}):
		j.fail(finding.UnsupportedBundle, "it has webhooks, which OLM v1 does not install on OpenShift 4.20 and earlier",
			"upgrade the cluster to 4.21 first; until then, install it with a Subscription")
	}
}

// way is the judgement of an extension's upgrades to their end.
type way struct {
	// failures has the first of each code, with the number of steps before it.
	failures []failedStep
	// last is the bundle that it is left with, or nil if that is none or is not known.
	last    *catalog.Bundle
	skipped []skippedCheck
}

type failedStep struct {
	finding.Finding
	bundle *catalog.Bundle
	after  int
}

func (in *inspector) judgeWay(ctx context.Context, e extension.Extension, path *extension.Path) (w way) {
	steps := path.Steps
	if len(steps) == 0 && path.Final.Bundle != nil && in.moves[e.Name] != nil {
		steps = []extension.Verdict{path.Final} // OLM v1 has yet to install what OLM v0 did
	}
	w.last = in.installed(in.request, e).Bundle
	for i, v := range steps {
		j := in.judge(ctx, Step{Catalogs: in.request, Before: e, Verdict: v, OpenShiftVersion: in.options.OpenShiftVersion})
		for _, f := range j.failures {
			if !slices.ContainsFunc(w.failures, func(known failedStep) bool { return known.Code == f.Code }) {
				w.failures = append(w.failures, failedStep{f, v.Bundle, i})
			}
		}
		if len(w.failures) == 0 {
			w.last = v.Bundle
		}
		e, w.skipped = e.With(v.Bundle), append(w.skipped, j.skipped...)
	}
	return w
}
