// Package check surveys a cluster: its objects and catalogs go in, and a report
// with all that is wrong, or will go wrong, comes out. A preview, a route and a mirror
// start from that report, so that none calls complete what the survey found a gap in.
//
// Nothing here talks to a cluster. The only I/O is what a snapshot fetches about the bundles being judged.
package check

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/imageset"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Options say what is asked about a cluster. The zero Options ask about all of it, under stock OLM.
type Options struct {
	// Namespaces, if there are any, are the only ones reported on. An extension is in the one where it installs.
	Namespaces []string
	// Policy, if set, adjusts each namespace's request. Its Budget is for all the work on that
	// namespace. It may be called concurrently. Extensions take the OnOutage, Budget and AvoidChannels that it gives an empty request.
	Policy func(*resolver.Request)
	// VersionRules refuses the bundles that do not support the cluster's versions, so that
	// verdicts hold back from them. Findings say what stock OLM would do either way.
	VersionRules bool
	// OwnResolver says that the cluster runs this resolver in place of OLM's.
	OwnResolver bool
	// Path asks for each namespace's upgrades to their end.
	Path bool
	// AsV1 judges each Subscription as the ClusterExtension that would replace it. The report then has no Namespaces.
	AsV1 bool
	// Proposal is surveyed as if it had been carried out.
	Proposal Proposal
	// Accept names the errors that the caller has chosen to live with. They are not gaps.
	Accept finding.Accept

	// everyExtension sets Namespaces aside for extensions, so that a proposed one is not missed.
	everyExtension bool
	// fleet has the catalogs of all the clusters, since one ImageSetConfiguration may serve several versions.
	fleet []imageset.Source
}

// Report is the survey of one cluster.
type Report struct {
	// Cluster is as it was surveyed: with the proposal, and with its versions and global namespace filled in.
	Cluster Cluster
	Options Options
	// Namespaces are those that have a Subscription or a CSV, by name.
	Namespaces []Namespace
	// Extensions are OLM v1's, by name, and ExtensionRequest has them with their catalogs.
	Extensions       []kube.Extension
	ExtensionRequest extension.Request
	// Findings has those of the namespaces and of the extensions, each operator's root cause first, and then those of the input.
	Findings []finding.Finding
	// Preview is set if there was a proposal.
	Preview *Preview
}

// Gaps returns the errors that were not accepted.
func (r *Report) Gaps() []finding.Finding { return finding.Gaps(r.Findings) }

// ErrNothing is wrapped by the error for a question about nothing: namespaces that hold
// no operator, or a cluster that is not live and has neither objects nor catalogs.
var ErrNothing = errors.New("no operators")

// Run surveys a cluster, and modifies nothing that it is given. It fails if the question is
// malformed or about nothing, or if ctx ends. Whatever is wrong with the cluster is in the report.
func Run(ctx context.Context, cluster Cluster, options Options) (*Report, error) {
	report, err := run(ctx, cluster, options)
	if err == nil {
		err = aboutNothing(options, report)
	}
	if err != nil {
		return nil, err
	}
	return report, nil
}

// Fleet surveys several clusters side by side, and returns their reports in the same order.
// One that cannot be read or surveyed has that as its gap, and stops no other.
func Fleet(ctx context.Context, clusters []Cluster, options Options) ([]*Report, error) {
	for _, cluster := range clusters {
		options.fleet = append(options.fleet, cluster.sources()...)
	}
	reports := make([]*Report, len(clusters))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0)) // more would spend one another's budgets
	for i, cluster := range clusters {
		workers.Go(func() (err error) {
			if reports[i], err = run(ctx, cluster, options); err != nil && ctx.Err() == nil {
				reports[i], err = run(ctx, Cluster{Name: cluster.Name, Err: err}, options)
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	if err := aboutNothing(options, reports...); err != nil {
		return nil, err
	}
	return reports, nil
}

func run(ctx context.Context, cluster Cluster, options Options) (*Report, error) {
	if cluster.Err != nil {
		return unread(cluster, options), nil //nolint:nilerr // The report has it as a gap.
	}
	cluster, err := cluster.completed(ctx)
	switch {
	case err != nil:
		return nil, err
	case options.Proposal.isEmpty():
		return survey(ctx, cluster, options, nil)
	}
	return preview(ctx, cluster, options)
}

// aboutNothing keeps a mistyped namespace, or input that was left out, from passing.
func aboutNothing(options Options, reports ...*Report) error {
	if slices.ContainsFunc(reports, (*Report).saysSomething) {
		return nil
	}
	if len(options.Namespaces) == 0 {
		if slices.ContainsFunc(reports, func(r *Report) bool { return r.Cluster.Live || len(r.Cluster.Catalogs) > 0 || !r.Cluster.Empty() }) {
			return nil
		}
		return fmt.Errorf("%w, and no catalogs, were given", ErrNothing)
	}
	var others []string
	for _, r := range reports {
		others = append(others, r.Cluster.Objects.Namespaces()...)
	}
	err := fmt.Errorf("%w in namespace %s", ErrNothing, text.List(options.Namespaces, "or", 3))
	if len(others) > 0 {
		err = fmt.Errorf("%w; there are some in %s", err, text.List(slices.Compact(slices.Sorted(slices.Values(others))), "and", 5))
	}
	return err
}

func (r *Report) saysSomething() bool {
	return len(r.Namespaces)+len(r.Extensions) > 0 || r.Preview != nil || r.Cluster.Err != nil ||
		slices.ContainsFunc(r.Gaps(), func(f finding.Finding) bool {
			return (f.Code == finding.NotRead || f.Code == finding.UnreadableObject) && slices.Contains(r.Options.Namespaces, f.Cause.Namespace)
		})
}

func (o Options) asksAbout(namespace string) bool {
	return len(o.Namespaces) == 0 || slices.Contains(o.Namespaces, namespace)
}

// policy returns the settings that are not particular to a namespace.
func (o Options) policy() (request resolver.Request) {
	if o.Policy != nil {
		o.Policy(&request)
	}
	return request
}
