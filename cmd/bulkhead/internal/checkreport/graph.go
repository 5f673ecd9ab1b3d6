package checkreport

import (
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/drawing"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// DOT draws what requires what, for Graphviz.
func DOT(p *printer.Page, a *Answer) { p.Verbatim(a.draw().DOT()) }

// Mermaid draws the same for a page.
func Mermaid(p *printer.Page, a *Answer) { p.Verbatim(a.draw().Mermaid()) }

func (a *Answer) draw() *drawing.Drawing {
	d := new(drawing.Drawing)
	for _, c := range a.Clusters {
		failed := map[catalog.ID]string{}
		for _, view := range c.Cluster.Catalogs {
			if !view.Usable() {
				lines := []string{"catalog " + c.place(view.ID.String()), "Failed: " + string(catalog.ReasonOf(view.Err))}
				failed[view.ID] = d.Add(&d.Loose, drawing.Box{Lines: lines, Look: drawing.Failed})
			}
		}
		for _, ns := range c.Namespaces {
			g := namespaceGraph{
				drawing: d, failed: failed, frame: drawing.Frame{Label: "namespace " + c.place(ns.Name)},
				bundles: map[*catalog.Bundle]string{}, linked: map[drawing.Arrow]bool{},
			}
			g.drawBundles(ns.Result)
			for _, s := range ns.Request.Subscriptions {
				i := slices.IndexFunc(ns.Explanations, func(e *resolver.Explanation) bool { return e.Verdict.Subscription == s.Name })
				g.drawSubscription(s, ns.Explanations[i], a.about[c.subject(ns.Name, s.Name)])
			}
			g.drawDependencies(ns)
			d.Frames = append(d.Frames, g.frame)
		}
	}
	return d
}

// namespaceGraph is one namespace's part of a drawing. Its strings are the IDs of boxes.
type namespaceGraph struct {
	drawing *drawing.Drawing
	failed  map[catalog.ID]string
	frame   drawing.Frame
	bundles map[*catalog.Bundle]string
	linked  map[drawing.Arrow]bool
}

func (g *namespaceGraph) add(b drawing.Box, provisional []catalog.ID) string {
	if provisional != nil {
		b.Lines = append(b.Lines, "provisional")
		if b.Look != drawing.Failed {
			b.Look = drawing.Provisional
		}
	}
	id := g.drawing.Add(&g.frame.Boxes, b)
	for _, culprit := range provisional {
		g.link(drawing.Arrow{From: id, To: g.failed[culprit], Dashed: true})
	}
	return id
}

func (g *namespaceGraph) addOnce(b drawing.Box) string {
	for _, drawn := range g.frame.Boxes {
		if slices.Equal(drawn.Lines, b.Lines) {
			return drawn.ID
		}
	}
	return g.add(b, nil)
}

func (g *namespaceGraph) link(a drawing.Arrow) {
	if !g.linked[a] && a.To != "" { // a catalog that failed only to describe a bundle has no box
		g.linked[a] = true
		g.drawing.Arrows = append(g.drawing.Arrows, a)
	}
}

func (g *namespaceGraph) drawBundles(result *resolver.Result) {
	for _, b := range result.Kept {
		g.bundles[b] = g.add(drawing.Box{Lines: []string{b.Name(), "installed"}, Look: drawing.Kept}, nil)
	}
	for _, change := range result.Changes {
		lines := []string{change.Bundle.Name(), fmt.Sprintf("%s, %s", change.Catalog, change.Channel.Name())}
		if change.Replaces != nil {
			lines = append(lines, "replaces "+change.Replaces.Name())
		}
		g.bundles[change.Bundle] = g.add(drawing.Box{Lines: lines, Look: drawing.Change}, change.Provisional)
	}
}

func (g *namespaceGraph) drawSubscription(s resolver.Subscription, e *resolver.Explanation, findings []finding.Finding) {
	v := e.Verdict
	b := drawing.Box{Lines: []string{"subscription " + s.Name, string(v.Outcome)}, Look: drawing.Kept, Round: true}
	if v.Reason != "" {
		b.Lines[1], b.Look = b.Lines[1]+": "+string(v.Reason), drawing.Held
	}
	if v.Outcome == resolver.OutcomeBlocked {
		b.Look = drawing.Failed
	}
	for _, f := range findings {
		line := "error: " + string(f.Code)
		if f.Severity == resolver.SeverityError && f.Code != finding.Code(v.Reason) && !slices.Contains(b.Lines, line) {
			b.Lines, b.Look = append(b.Lines, line), drawing.Failed
		}
	}
	id := g.add(b, v.Provisional)
	if v.Bundle != nil {
		g.link(drawing.Arrow{From: id, To: g.bundles[v.Bundle]})
	}
	if awaited := g.failed[v.Awaiting]; awaited != "" {
		g.link(drawing.Arrow{From: id, To: awaited, Label: "waits for", Dashed: true})
	} else if v.Reason != "" {
		g.drawLack(id, e, s)
	}
}

func (g *namespaceGraph) drawDependencies(ns check.Namespace) {
	for _, dep := range ns.Result.Dependencies() {
		provider := g.bundles[dep.Provider]
		if dep.Provider == nil && slices.ContainsFunc(ns.Request.ProvidedAPIs, dep.Requirement.MetByAPI) {
			provider = g.addOnce(drawing.Box{Lines: []string{"provided outside"}, Look: drawing.Kept})
		} else if dep.Provider == nil {
			provider = g.add(drawing.Box{Lines: []string{"no provider"}, Look: drawing.Failed}, nil)
		}
		g.link(drawing.Arrow{From: g.bundles[dep.Requirer], To: provider, Label: dep.Requirement.String()})
	}
}
