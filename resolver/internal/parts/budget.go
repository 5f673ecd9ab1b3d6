package parts

import (
	"context"
	"slices"
	"time"
)

// share divides the time left among some tries. A quarter is kept for what follows them.
func (r *run) share(tries int) time.Duration {
	return time.Until(r.Deadline) / 4 * 3 / time.Duration(tries)
}

// spend gives each unfinished part its share of the time, if that is at least
// twice what it has run out of. Failing that for all of them, it makes the
// undecided ones stand still. It reports whether there was anything to do.
func (r *run) spend(ctx context.Context, parts []*Part) (spent bool) {
	unfinished := slices.DeleteFunc(slices.Clone(parts), func(p *Part) bool { return p.Complete })
	waiting := len(unfinished)
	for _, p := range unfinished {
		allowed := r.share(waiting)
		if r.Deadline.IsZero() || allowed > 2*p.granted {
			r.tryFor(ctx, p, allowed)
			p.granted, spent = allowed, true
		}
		if p.Complete {
			waiting--
		}
	}
	if spent {
		return true
	}
	undecided := slices.DeleteFunc(unfinished, func(p *Part) bool { return p.decided })
	for _, p := range undecided {
		(&rescue{run: r, part: p, others: len(undecided)}).decide(ctx)
	}
	rules, cancel := context.WithTimeout(ctx, r.share(2))
	defer cancel()
	r.protectProviders(rules, undecided, parts)
	return len(undecided) > 0
}
