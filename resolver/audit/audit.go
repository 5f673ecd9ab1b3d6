// Package audit says what a catalog does to everyone who could be using it.
//
// A user is an entry of a valid channel: that bundle installed, alone, with a
// subscription on that channel. [Run] follows each user's upgrades until nothing
// changes, and reports those who are stranded on the way, with an edit that frees
// them. Equal requests give equal reports, unless the budget runs out or a fetch fails.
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
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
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
	// Puller, if set, gets the manifests that the catalog lacks, for the upgrades that Since does not have.
	Puller catalog.Puller

	// AsV1 follows the users by the rules of OLM v1.
	AsV1 bool
	// CRDCheck is OLM v1's check of an upgrade's CRDs: give kube.UnsafeCRDChanges,
	// which this package cannot import. Without it, the report says that they were not checked.
	CRDCheck func(installed, next [][]byte) (unsafe []string, err error)

	// Budget bounds the search in each pass over one package's users. Zero means two seconds.
	Budget time.Duration
	// SATOnly is that of resolver.Request.
	SATOnly bool
}

// Report is the result of an audit.
type Report struct {
	// Findings are gravest first, and then by package. Each is for all the users of a channel
	// who fail alike, and no user is in two of one code. [ByCause] groups them for people.
	Findings []finding.Finding
	// NotChecked has a note for each check that the catalog has too little data for.
	NotChecked []finding.Finding
	// Packages and Users count what was audited.
	Packages, Users int
}

// Run audits a catalog, on every processor. It goes back to the catalogs' sources for the
// metadata and manifests that snapshots leave out. It returns an error only if ctx ends, or one
// that wraps resolver.ErrInvalidRequest if a catalog is nil, Catalog is empty or a package is in none.
func Run(ctx context.Context, request Request) (*Report, error) {
	if request.Catalog == nil || slices.Contains(request.Background, nil) {
		return nil, fmt.Errorf("%w: a catalog is nil", resolver.ErrInvalidRequest)
	}
	rejected := func(p catalog.Problem) bool { return p.Rejected }
	if len(request.Catalog.Packages()) == 0 && !slices.ContainsFunc(request.Catalog.Problems(), rejected) {
		return nil, fmt.Errorf("%w: the catalog has no packages; check its location", resolver.ErrInvalidRequest)
	}
	a := newAuditor(ctx, request)
	names := slices.Compact(slices.Sorted(slices.Values(request.Packages)))
	for _, name := range names {
		if a.outcomes[name] == nil {
			return nil, fmt.Errorf("%w: there is no package %q", resolver.ErrInvalidRequest, name)
		}
	}
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(a.outcomes))
	}
	parts := make([]packageReport, len(names))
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

	report, unchecked := new(Report), map[finding.Code]int{}
	for i, part := range parts {
		report.Findings, report.Users = append(report.Findings, part.findings...), report.Users+part.users
		if names[i] != "" { // that name holds the problems of no package
			report.Packages++
		}
		for _, code := range part.unchecked {
			unchecked[code]++
		}
	}
	slices.SortStableFunc(report.Findings, finding.Compare)
	report.NotChecked = notChecked(unchecked, request)
	return report, nil
}

// auditor holds what the audits of all packages share. It is safe for concurrent use.
type auditor struct {
	Request
	problems, olderProblems map[string][]catalog.Problem // by package
	// outcomes has every package that either catalog has, or has a problem in.
	outcomes map[string]func() (*outcomes, error)
	links    func() links
}

func newAuditor(ctx context.Context, request Request) *auditor {
	request.Since, request.Budget = cmp.Or(request.Since, new(catalog.Snapshot)), cmp.Or(request.Budget, simulate.DefaultBudget)
	a := &auditor{
		Request: request, problems: problemsByPackage(request.Catalog), olderProblems: problemsByPackage(request.Since),
		outcomes: map[string]func() (*outcomes, error){},
		links:    sync.OnceValue(func() links { return request.findLinks(ctx) }),
	}
	names := slices.Collect(maps.Keys(a.problems))
	for _, p := range slices.Concat(a.Catalog.Packages(), a.Since.Packages()) {
		names = append(names, p.Name())
	}
	for _, name := range names {
		a.outcomes[name] = sync.OnceValues(func() (*outcomes, error) {
			return request.followAll(ctx, name, simulate.NewBudget(request.Budget), request.users(name))
		})
	}
	return a
}
