package parts

import (
	"context"
	"time"

	"github.com/bulkhead/bulkhead/resolver/internal/decide"
	"github.com/bulkhead/bulkhead/resolver/internal/diagnose"
	"github.com/bulkhead/bulkhead/resolver/internal/graph"
)

// A quick try takes some milliseconds at most, and more only for a large namespace.
const quickSteps, quickStepsEach, quickPasses = 100_000, 200, 16

// ended is a cancelled context. Under it no CEL rule is compiled or run.
var ended = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

// tryQuickly resolves p under a step limit, so the outcome is deterministic. It reports whether p was decided.
func (r *run) tryQuickly(ctx context.Context, p *Part) bool {
	rules := ended
	if r.Deadline.IsZero() {
		rules = ctx
	}
	decided := !r.SATOnly && r.try(ctx, rules, p, decide.Effort{Steps: quickSteps + quickStepsEach*p.Size(), Passes: quickPasses})
	p.tried, p.costly = true, !decided || !p.Complete
	return decided
}

// tryFor resolves p under a time limit, unless the run has no deadline. It reports whether p was decided.
func (r *run) tryFor(ctx context.Context, p *Part, allowed time.Duration) bool {
	if !r.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, allowed)
		defer cancel()
	}
	return r.try(ctx, ctx, p, decide.Effort{SATOnly: r.SATOnly})
}

// try runs the phases on p, and CEL rules under their own context. If that does not decide
// p, any earlier answer stands; with none, p records the installed bundles that it needs.
func (r *run) try(ctx, rules context.Context, p *Part, effort decide.Effort) bool {
	g := graph.Open(rules, p.Namespace, r.Still)
	defer g.Release()
	var diagnosis diagnose.Diagnosis
	answer, err := decide.Decide(ctx, g, effort)
	if err == nil {
		diagnosis, err = diagnose.Diagnose(ctx, answer, r.Explain)
	}
	if r.units == nil && r.Beside == nil && err == nil {
		p.Diagnosis, p.decided = diagnosis, true
		return true
	}
	reach := g.Reach()
	met, certain := r.units.meeting(rules, reach.Requirements)
	touched, certainBeside := r.Beside.touchedBy(rules, p.Namespace, diagnosis.Changes, reach)
	if err != nil || !certain || !certainBeside {
		if !p.decided {
			p.met = met
		}
		return false
	}
	p.Diagnosis, p.decided, p.claims, p.met, p.touched = diagnosis, true, reach.Claims, met, touched
	return true
}
