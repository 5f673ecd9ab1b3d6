package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/imageset"
	"github.com/bulkhead/bulkhead/resolver/mirror"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// Mirror is what some clusters need, together, to do without the network. It is not safe for concurrent use.
type Mirror struct {
	// Set is planned as if the surveys' errors had been repaired.
	Set *mirror.Set
	// Findings are the surveys' errors, what they did not check and the plans that wait, and then its own.
	Findings []finding.Finding
	// Sources are the clusters' catalogs, on every version.
	Sources []imageset.Source

	reports []*Report
	// pins are the routes' errors about pinned operators, while the mirror is taken to hold those.
	pins []finding.Finding
}

// MirrorFor plans for clusters that stay on their versions. Its errors are those of [mirror.Plan].
func MirrorFor(ctx context.Context, reports ...*Report) (*Mirror, error) {
	m := &Mirror{reports: reports}
	for _, r := range reports {
		m.Findings, m.Sources = append(m.Findings, r.Findings...), append(m.Sources, r.sources()...)
	}
	return m, m.plan(ctx, slice.Map(reports, (*Report).users))
}

// MirrorForRoutes plans for clusters that are to be upgraded.
func MirrorForRoutes(ctx context.Context, routes ...*Route) (*Mirror, error) {
	m := new(Mirror)
	var users []mirror.Cluster
	for _, r := range routes {
		m.reports, m.Findings, m.Sources = append(m.reports, r.Report), append(m.Findings, r.Findings...), append(m.Sources, r.sources()...)
		installing, err := r.installing(ctx)
		if err != nil {
			return nil, err
		}
		users = append(users, r.users(), mirror.Cluster{Name: r.Report.Cluster.Name, Routes: installing})
	}
	isPin := func(f finding.Finding) bool { return f.Code == finding.DiffersFromOLM }
	m.pins = slices.DeleteFunc(slices.Clone(m.Findings), func(f finding.Finding) bool { return !isPin(f) || f.Severity != resolver.SeverityError })
	m.Findings = slices.DeleteFunc(m.Findings, isPin)
	if err := m.plan(ctx, users); err != nil {
		return m, err
	}
	m.loosen(func(c *mirror.Catalog, pinned *catalog.Bundle, channel *catalog.Channel) bool {
		successors := channel.AppendSuccessors(nil, pinned)
		return slices.ContainsFunc(slices.Concat(c.Bundles, c.Between), func(b mirror.Bundle) bool { return slices.Contains(successors, b.Bundle) })
	})
	return m, nil
}

// loosen brings back the finding of each pinned operator for which a catalog offers more. A mirror that does not holds it, whatever is approved.
func (m *Mirror) loosen(offersMore func(c *mirror.Catalog, pinned *catalog.Bundle, channel *catalog.Channel) bool) {
	for _, c := range m.Set.Catalogs {
		for _, b := range c.Bundles {
			for _, need := range b.Needs {
				i := slices.IndexFunc(m.pins, func(f finding.Finding) bool { return f.Subject == need.Subject })
				if i >= 0 && offersMore(c, b.Bundle, need.Channel) {
					m.Findings = append(m.Findings, m.pins[i])
					m.pins = slices.Delete(m.pins, i, i+1)
				}
			}
		}
	}
}

// installing covers the namespaces in which a minimal route may leave an operator uninstalled. Whenever that is
// approved, the plan takes its neighbours along: after the route, or from the start if that does not lead to a stop.
func (r *Route) installing(ctx context.Context) (routes []*route.Route, err error) {
	var waiting []route.Namespace
	for i, ns := range r.Report.Namespaces {
		if r.options.Minimal && r.Report.IsManual(ns.Name) &&
			slices.ContainsFunc(ns.Result.Subscriptions, func(v resolver.Verdict) bool { return v.Outcome == resolver.OutcomeInstall }) {
			waiting, routes = append(waiting, r.again(i)), append(routes, approvedAtTheEnd(r.Routes[i]))
		}
	}
	if waiting == nil {
		return nil, nil
	}
	full, _, err := r.Report.planNamespaces(ctx, r.options.Versions, waiting)
	return append(routes, slices.DeleteFunc(full, func(each *route.Route) bool { return len(each.Stops) > 0 })...), err
}

// approvedAtTheEnd returns a minimal route's states, with nothing left waiting in the last.
func approvedAtTheEnd(minimal *route.Route) *route.Route {
	return &route.Route{Namespace: minimal.Namespace, Histories: slice.Map(minimal.Histories, func(states []route.State) []route.State {
		states = slices.Clone(states)
		states[len(states)-1].Waits = false
		return states
	})}
}

func (r *Report) users() mirror.Cluster {
	return mirror.Cluster{
		Name: r.Cluster.Name, Extensions: r.askedExtensions(),
		Requests: slice.Map(r.Namespaces, func(ns Namespace) resolver.Request { return r.asRepaired(ns.Request) }),
	}
}

func (r *Route) users() mirror.Cluster {
	return mirror.Cluster{Name: r.Report.Cluster.Name, Routes: r.Routes}
}

func (m *Mirror) plan(ctx context.Context, users []mirror.Cluster) (err error) {
	if m.Set, err = mirror.PlanClusters(ctx, users...); err != nil {
		return err
	}
	for i, gap := range m.Set.Gaps {
		if j := slices.IndexFunc(m.Findings, func(f finding.Finding) bool { return f.Subject == gap.Subject && f.Code == gap.Code }); j >= 0 && gap.Next == "" {
			m.Set.Gaps[i].Next, m.Set.Gaps[i].Action = m.Findings[j].Next, m.Findings[j].Action
		}
	}
	m.Findings = slices.DeleteFunc(m.Findings, func(f finding.Finding) bool {
		return f.Severity != resolver.SeverityError && f.Cause.Kind != imageset.Kind &&
			!slices.Contains([]finding.Code{finding.NotChecked, finding.Redefined, finding.AwaitingApproval}, f.Code)
	})
	m.add(m.outdatedPlans()...)
	for _, gap := range m.Set.Gaps {
		told := slices.ContainsFunc(m.Findings, func(f finding.Finding) bool {
			return f.Subject == gap.Subject && f.Cause.Kind != imageset.Kind && (f.IsGap() || f.Code == gap.Code)
		})
		if !told {
			m.add(withoutFalseLacks(gap, slice.Map(m.Sources, func(s imageset.Source) catalog.View { return s.View })))
		}
	}
	return nil
}

// outdatedPlans has a gap for each bundle that an existing InstallPlan is to install, and that is no longer on the way.
func (m *Mirror) outdatedPlans() (gaps []finding.Finding) {
	listed := map[string]bool{}
	for _, c := range m.Set.Catalogs {
		for _, b := range c.Bundles {
			listed[b.Bundle.Name()] = true
		}
	}
	for _, r := range m.reports {
		for _, ns := range r.Namespaces {
			for _, s := range r.Cluster.Objects.Subscriptions(ns.Name) {
				subject, planned := finding.Subject{Cluster: r.Cluster.Name, Namespace: ns.Name, Subscription: s.Name}, s.Status.CurrentCSV
				pending := s.Status.InstallPlanRef != nil && s.Status.State == v1alpha1.SubscriptionStateUpgradePending && planned != "" &&
					!slices.ContainsFunc(ns.Request.Installed, func(in resolver.Installed) bool { return in.Bundle.Name() == planned })
				if !pending || listed[planned] || slices.ContainsFunc(m.Findings, func(f finding.Finding) bool {
					return f.Subject == subject && (f.IsGap() || f.Code == finding.AwaitingApproval)
				}) {
					continue
				}
				plan := s.Status.InstallPlanRef.Name
				gaps = append(gaps, finding.Finding{
					Code: finding.NotMirrored, Severity: resolver.SeverityError, Subject: subject, Bundles: []string{planned},
					Cause:   finding.Reference{Kind: v1alpha1.InstallPlanKind, Namespace: ns.Name, Name: plan},
					Message: text.Plain("InstallPlan " + plan + " is installing " + planned + ", which is not on the way that the catalog now offers"),
					Next:    "let that plan finish, and list again",
				})
			}
		}
	}
	return gaps
}

func (m *Mirror) add(findings ...finding.Finding) {
	for _, f := range findings {
		one := []finding.Finding{f}
		for _, r := range m.reports {
			if f.Cluster == r.Cluster.Name && f.Position.File == "" {
				one[0].Position = r.Cluster.Objects.Position(objectOf(f))
			}
			if f.Cluster == r.Cluster.Name || f.Cluster == "" {
				r.Options.Accept.Mark(one)
			}
		}
		m.Findings = append(m.Findings, one[0])
	}
}

// Gaps returns the errors that were not accepted.
func (m *Mirror) Gaps() []finding.Finding { return finding.Gaps(m.Findings) }

// Complete reports whether there are no gaps.
func (m *Mirror) Complete() bool { return len(m.Gaps()) == 0 }

// Version returns what tells one of the set's catalogs from others of its ID: its version of OpenShift, or "" if it needs none.
func (m *Mirror) Version(c *mirror.Catalog) string {
	others := slices.ContainsFunc(m.Sources, func(s imageset.Source) bool { return s.ID == c.ID && s.Snapshot != c.Snapshot })
	if i := indexOfSource(m.Sources, c.View()); i >= 0 && others {
		return m.Sources[i].Version
	}
	return ""
}

// Images is [mirror.Images]. It adds a warning for the images that are named by tag, and one for each that is malformed.
func (m *Mirror) Images(ctx context.Context, bundles []mirror.Bundle) ([]mirror.Image, error) {
	images, err := mirror.Images(ctx, bundles)
	var tagged []string
	for _, image := range images {
		if image.Tagged {
			tagged = append(tagged, image.Reference)
		}
		if image.Malformed {
			m.add(finding.Finding{
				Code: finding.MalformedImage, Severity: resolver.SeverityWarning, Bundles: image.Bundles, Next: "ask its authors which is meant",
				Message: text.Plain(fmt.Sprintf("%q, a related image of %s, is no valid reference", image.Reference, text.List(image.Bundles, "and", 3))),
			})
		}
	}
	if tagged != nil {
		m.add(finding.Finding{
			Code: finding.TaggedImage, Severity: resolver.SeverityWarning,
			Message: "a mirror rule for digests does not redirect the " + text.Count(len(tagged), "image") + " named by tag",
			Next:    "give the cluster an ImageTagMirrorSet too, or its runtime's rule for tags",
		})
	}
	return images, err
}

// Compare is [mirror.Set.Compare]. It returns the bundles that the present mirror lacks, and adds a gap for each way in which that falls short.
func (m *Mirror) Compare(ctx context.Context, have func(*mirror.Catalog) *catalog.Snapshot) ([]mirror.Bundle, error) {
	comparison, err := m.Set.Compare(ctx, have)
	if n := len(comparison.Lacking); n > 0 {
		m.add(finding.Finding{
			Code: finding.NotMirrored, Severity: resolver.SeverityError, Next: "mirror them, and the catalog that offers them",
			Bundles: slice.Map(comparison.Lacking, func(b mirror.Bundle) string { return b.Bundle.Name() }),
			Message: "the present mirror does not offer " + text.List(slice.Map(comparison.Lacking, func(b mirror.Bundle) string { return text.Bundle(b.Bundle) }), "and", 3),
		})
	}
	m.add(comparison.Gaps...)
	m.loosen(func(c *mirror.Catalog, pinned *catalog.Bundle, channel *catalog.Channel) bool {
		return offersSuccessor(cmp.Or(have(c), new(catalog.Snapshot)).Package(pinned.Package()), channel.Name(), pinned)
	})
	return comparison.Lacking, err
}

// Write is [mirror.Set.Write], which replaces nothing while there is a gap. It adds one for each catalog that opm would reject.
func (m *Mirror) Write(ctx context.Context, dir string, origin func(*mirror.Catalog) (mirror.Origin, error), inputs ...string) ([]mirror.Written, error) {
	m.Set.Gaps = m.Gaps()
	written, err := m.Set.Write(ctx, dir, origin, inputs...)
	for _, w := range written {
		for _, problem := range w.Rejected {
			m.add(finding.Finding{
				Code: finding.Invalid, Severity: resolver.SeverityError, Subject: finding.Subject{Package: problem.Package},
				Message: text.Plain(fmt.Sprintf("opm will reject %s, as it does the full catalog: %s", w.Folder, problem)), Next: "ask the catalog's publisher to repair it",
			})
		}
	}
	return written, err
}

// Configure writes oc-mirror's configuration: the one among the clusters' objects, with the edits that the surveys
// found for it, or else a new one. The findings about the old file give way to those about what is written.
func (m *Mirror) Configure(ctx context.Context) (*mirror.Configuration, error) {
	config := imageset.New()
	var options Options
	for _, r := range m.reports {
		options = r.Options
		for _, file := range r.Cluster.Objects.ImageSets() {
			var err error
			switch config.File() {
			case "":
				config, err = imageset.Read(file.Position.File, file.Text)
			case file.Position.File:
			default:
				err = errors.New("only one " + imageset.Kind + " can be edited at a time, and the input has " + config.File() + " and " + file.Position.File)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	written, err := m.Set.Configure(ctx, config, m.Sources, options.policy().Budget)
	if err != nil {
		return nil, err
	}
	m.Findings = withoutImageSets(m.Findings)
	m.add(written.Findings...)
	return written, nil
}
