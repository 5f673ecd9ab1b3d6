package catalog

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/bulkhead/bulkhead/catalog/internal/bulk"
)

// CheckRules compiles and tries the CEL rules of a bundle from [NewBundle], which takes as long as their
// author likes; so does [Bundle.Err]. Its only error is that of ctx, and the next call goes on from there.
func (b *Bundle) CheckRules(ctx context.Context) error {
	if b.rare == nil || b.rare.rules == nil {
		return nil
	}
	b.rare.rules.run(ctx)
	return ctx.Err()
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

// standing returns the requirements that have not been found unusable.
func (c *ruleCheck) standing() []*Requirement {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Concat(c.progress.usable, c.bundle.requirements[c.progress.count:])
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
