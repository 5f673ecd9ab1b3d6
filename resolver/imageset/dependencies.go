package imageset

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// mendDependencies keeps what each head needs. That can bring in new heads, so it goes on until it edits nothing.
func (c *Config) mendDependencies(ctx context.Context, total time.Duration) (notices []notice, err error) {
	budget, tried := simulate.NewBudget(total), map[head]bool{}
	for round, edited := 0, true; edited; round++ {
		edited = false
		for _, content := range c.Contents() {
			for _, h := range c.heads(content) {
				if tried[h] {
					continue
				}
				n, err := c.mendHead(ctx, h, content, budget)
				if err != nil {
					return nil, err
				}
				if n == nil {
					continue
				}
				tried[h], edited = true, true
				// A head that an edit brought in is no fault of the file.
				if i := slices.IndexFunc(notices, func(other notice) bool {
					return other.Code == n.Code && other.Position == n.Position && other.Cause == n.Cause
				}); i >= 0 {
					notices[i].cures = append(notices[i].cures, n.cures...)
				} else if round == 0 || len(n.cures) == 0 {
					notices = append(notices, *n)
				}
			}
		}
	}
	return notices, nil
}

// head is the newest bundle that is left of a channel.
type head struct {
	operator             *operator
	pkg, channel, bundle string
}

// heads returns those that require anything.
func (c *Config) heads(content Content) (heads []head) {
	for _, o := range c.operators {
		source, bound := c.source(o)
		if !bound || content.snapshots[filtered{o, source.Snapshot}] == source.Snapshot {
			continue
		}
		for _, p := range content.snapshots[filtered{o, source.Snapshot}].Packages() {
			for _, channel := range p.Channels() {
				if b := channel.Head(); b != nil && len(b.Requirements()) > 0 {
					heads = append(heads, head{o, p.Name(), channel.Name(), b.Name()})
				}
			}
		}
	}
	return heads
}

// mendHead returns nil if the head can be installed from what is left, or cannot from the full catalogs.
func (c *Config) mendHead(ctx context.Context, h head, content Content, budget *simulate.Budget) (*notice, error) {
	operators := c.beside(h.operator)
	install := func(snapshot func(filtered) *catalog.Snapshot) (*resolver.Result, error) {
		request := resolver.Request{Namespace: "mirror"}
		for i, o := range operators {
			source, _ := c.source(o)
			request.Catalogs = append(request.Catalogs, catalog.View{ID: idAt(i), Snapshot: snapshot(filtered{o, source.Snapshot})})
		}
		request.Subscriptions = []resolver.Subscription{{Name: "head", Catalog: idAt(0), Package: h.pkg, Channel: h.channel, StartingCSV: h.bundle}}
		step, err := upgrades.Next(ctx, request, upgrades.Options{Budget: budget})
		return step.Answer, err
	}
	onMirror, err := install(func(f filtered) *catalog.Snapshot { return content.snapshots[f] })
	if err != nil || onMirror.Subscriptions[0].Outcome != resolver.OutcomeBlocked {
		return nil, err
	}
	onFull, err := install(func(f filtered) *catalog.Snapshot { return f.full })
	if err != nil {
		return nil, err
	}
	at := c.position(h.operator.node)
	if s := h.operator.selection(h.pkg); s != nil {
		at = c.position(s.node, h.operator.node)
	}
	switch full := onFull.Subscriptions[0]; {
	case full.Reason == resolver.ReasonUndecided || onMirror.Subscriptions[0].Reason == resolver.ReasonUndecided:
		f := errorAt(at, finding.Code(resolver.ReasonUndecided), h.pkg, "time ran out before "+h.bundle+" was tried on the mirror", "allow more time")
		f.Action.Supply = finding.InputBudget
		return &notice{Finding: f}, nil
	case full.Outcome == resolver.OutcomeBlocked:
		return nil, nil
	}
	n := new(notice)
	var lacking []*catalog.Bundle
	for _, change := range onFull.Changes {
		o := operators[slices.IndexFunc(operators, func(o *operator) bool { return idAt(slices.Index(operators, o)) == change.Catalog })]
		source, _ := c.source(o)
		b, p := change.Bundle, source.Snapshot.Package(change.Bundle.Package())
		if left := content.snapshots[filtered{o, source.Snapshot}].Package(p.Name()); left != nil && left.Bundle(b.Name()) != nil {
			continue
		}
		if lacking = append(lacking, b); o.keep(source.Snapshot, p, kept{change.Channel: {b}}) {
			n.cures = append(n.cures, packageOf{o, p.Name()})
		}
	}
	message := fmt.Sprintf("%s could not be installed from the mirror: %s", text.Bundle(onFull.Subscriptions[0].Bundle), onMirror.Subscriptions[0].Message)
	if len(lacking) > 0 {
		message = fmt.Sprintf("%s could not be installed from the mirror: it needs %s, which %s would leave out",
			text.Bundle(onFull.Subscriptions[0].Bundle), text.List(slice.Map(lacking, func(b *catalog.Bundle) string { return text.Bundle(b) }), "and", 4), content.By)
	}
	n.Finding = errorAt(at, finding.Code(resolver.ReasonMissingDependency), h.pkg, message, "mirror the catalog in full")
	n.Bundles = []string{h.bundle}
	return n, nil
}

func idAt(i int) catalog.ID { return catalog.ID{Namespace: "mirror", Name: fmt.Sprint("catalog-", i)} }

// beside returns an operator, and then the others that a cluster would have with it.
func (c *Config) beside(o *operator) []*operator {
	all := []*operator{o}
	own, _ := c.source(o)
	for _, other := range c.operators {
		source, bound := c.source(other)
		if bound && other != o && (source.ID != own.ID || source.Snapshot == own.Snapshot) && (source.Version == own.Version || source.Version == "" || own.Version == "") {
			all = append(all, other)
		}
	}
	return all
}
