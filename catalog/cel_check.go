package catalog

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/bulkhead/bulkhead/catalog/internal/bulk"
)

// CheckedRequirements is [Bundle.Requirements] under a context. The CEL rules of a
// bundle from [NewBundle] are compiled and tried only when this, Requirements or
// Err is first called, which takes as long as their author likes. If it has any
// and ctx ends, the error is ctx's and the list includes requirements that may
// not compile. The next call goes on from there.
func (b *Bundle) CheckedRequirements(ctx context.Context) ([]*Requirement, error) {
	if b.rare == nil || b.rare.rules == nil {
		return b.requirements, nil
	}
	checked := b.rare.rules.run(ctx)
	if err := ctx.Err(); err != nil {
		return b.requirements, err
	}
	return checked.usable, nil
}

// ruleCheck compiles a bundle's CEL rules and runs them on that bundle, to refuse
// those that cost too much whatever they are given.
type ruleCheck struct {
	bundle   *Bundle
	mu       sync.Mutex
	progress checkedRules
}

type checkedRules struct {
	count  int            // of requirements
	usable []*Requirement // those of them that compile
	fault  error          // the first
}

func (b *Bundle) hasRules() bool {
	return slices.ContainsFunc(b.requirements, func(r *Requirement) bool { return len(r.rules) > 0 })
}

func (b *Bundle) checkRulesNow() {
	if b.hasRules() {
		checked := (&ruleCheck{bundle: b}).run(context.Background())
		b.requirements = checked.usable
		b.spoil(checked.fault)
	}
}

func (b *Bundle) checkRulesLater() {
	if b.hasRules() {
		b.writeRare().rules = &ruleCheck{bundle: b}
	}
}

// run goes on until all are checked or ctx ends.
func (c *ruleCheck) run(ctx context.Context) checkedRules {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &c.progress
	for _, r := range c.bundle.requirements[p.count:] {
		compiles, fault := r.tryOn(ctx, c.bundle)
		if ctx.Err() != nil {
			break
		}
		p.count++
		if compiles {
			p.usable = append(p.usable, r)
		}
		if fault != nil {
			p.fault = cmp.Or(p.fault, tolerate(bulk.PropertyError(typeConstraint, fault)))
		}
	}
	return *p
}

// tryOn's results mean nothing once ctx has ended.
func (r *Requirement) tryOn(ctx context.Context, b *Bundle) (compiles bool, fault error) {
	var meter celMeter
	for _, rule := range r.rules {
		if ctx.Err() != nil {
			break
		}
		if _, err := rule.program(); err != nil {
			return false, err
		}
		rule.matches(ctx, b, &meter)
	}
	return true, meter.err
}
