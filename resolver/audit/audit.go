// Package audit says what a catalog does to everyone who could be using it.
//
// A user is an entry of a valid channel: that bundle installed, alone, with a
// subscription on that channel. [Run] follows each user's upgrades until nothing
// changes, and reports those who are stranded on the way, with an edit that frees
// them. It does no I/O, and equal requests give equal reports unless the budget runs out.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
)

// Request says what to audit.
type Request struct {
	Catalog *catalog.Snapshot
	// Since, if set, is an older catalog. Its users are put to Catalog too, and only
	// what its own audit lacks is reported.
	Since *catalog.Snapshot
	// Background catalogs supply dependencies, and are not audited. They rank
	// below Catalog, best first.
	Background []*catalog.Snapshot
	// Packages, unless empty, are the only ones to report on.
	Packages []string
	// Budget, if positive, bounds the search in each pass over one package's users.
	// Users for whom it runs out get a finding with resolver.ReasonUndecided.
	Budget time.Duration
	// SATOnly is that of resolver.Request.
	SATOnly bool
}

// Report is the result of an audit.
type Report struct {
	// Findings are gravest first, and then by package.
	Findings []Finding
	// Packages and Users count what was audited.
	Packages, Users int
	// UnknownModes counts the users whose next upgrade could not be checked for
	// DropsInstallMode, since a bundle does not say which modes it supports.
	// See [catalog.Snapshot.Describe].
	UnknownModes int
}

// Run audits a catalog, on every processor. It returns an error only if ctx ends, or
// one that wraps resolver.ErrInvalidRequest if a catalog is nil or a package is in none.
func Run(ctx context.Context, request Request) (*Report, error) {
	if request.Catalog == nil || slices.Contains(request.Background, nil) {
		return nil, fmt.Errorf("%w: a catalog is nil", resolver.ErrInvalidRequest)
	}
	a := newAuditor(ctx, request)
	names := slices.Compact(slices.Sorted(slices.Values(request.Packages)))
	for _, name := range names {
		if a.surveys[name] == nil {
			return nil, fmt.Errorf("%w: there is no package %q", resolver.ErrInvalidRequest, name)
		}
	}
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(a.surveys))
	}
	parts := make([]Report, len(names))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		workers.Go(func() (err error) {
			parts[i], err = a.auditPackage(ctx, name)
			return err
		})
	}
	if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return merge(parts), nil
}

func merge(parts []Report) *Report {
	whole := new(Report)
	for _, part := range parts {
		whole.Findings = append(whole.Findings, part.Findings...)
		whole.Packages += part.Packages
		whole.Users += part.Users
		whole.UnknownModes += part.UnknownModes
	}
	gravest := []resolver.Severity{resolver.SeverityError, resolver.SeverityWarning, resolver.SeverityNote}
	slices.SortStableFunc(whole.Findings, func(a, b Finding) int {
		return slices.Index(gravest, a.Severity) - slices.Index(gravest, b.Severity)
	})
	return whole
}

// auditor holds what the audits of all packages share. It is safe for concurrent use.
type auditor struct {
	world
	problems, olderProblems map[string][]catalog.Problem // by package
	// surveys has every package that either catalog has, or has a problem in.
	surveys map[string]func() (*survey, error)
	links   func() links
}

func newAuditor(ctx context.Context, request Request) *auditor {
	w := world{
		audited: request.Catalog, older: cmp.Or(request.Since, new(catalog.Snapshot)), background: request.Background,
		budget: request.Budget, satOnly: request.SATOnly,
	}
	a := &auditor{
		world: w, problems: problemsByPackage(w.audited), olderProblems: problemsByPackage(w.older),
		surveys: map[string]func() (*survey, error){},
		links:   sync.OnceValue(func() links { return w.findLinks(ctx) }),
	}
	names := slices.Collect(maps.Keys(a.problems))
	for _, p := range slices.Concat(w.audited.Packages(), w.older.Packages()) {
		names = append(names, p.Name())
	}
	for _, name := range names {
		a.surveys[name] = sync.OnceValues(func() (*survey, error) { return w.survey(ctx, name, newAllowance(w.budget)) })
	}
	return a
}

func (a *auditor) auditPackage(ctx context.Context, name string) (Report, error) {
	s, err := a.surveys[name]()
	if err != nil {
		return Report{}, err
	}
	harms, err := a.newHarms(ctx, name, s)
	if err != nil {
		return Report{}, err
	}
	r := &reporter{auditor: a, pkg: name, survey: s, allowance: newAllowance(a.budget), scales: map[string]versions.Scale{}}
	report := Report{Findings: r.invalid(), Users: s.users, UnknownModes: s.unknownModes}
	groups, err := r.gather(ctx, harms)
	if err != nil {
		return Report{}, err
	}
	for _, alike := range groups {
		finding, err := r.harmed(ctx, alike)
		if err != nil {
			return Report{}, err
		}
		report.Findings = append(report.Findings, finding)
	}
	report.Findings = append(report.Findings, r.changes()...)
	if name != "" {
		report.Packages = 1
	}
	return report, nil
}

// newHarms leaves out those that the older catalog did too.
func (a *auditor) newHarms(ctx context.Context, name string, s *survey) ([]harm, error) {
	if len(s.harms) == 0 {
		return nil, nil
	}
	then := a.world
	then.audited, then.older = a.older, new(catalog.Snapshot)
	known, err := then.survey(ctx, name, newAllowance(a.budget))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(s.harms), func(h harm) bool { return known.suffered[h.victim] }), nil
}
