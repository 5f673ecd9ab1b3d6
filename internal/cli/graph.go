package cli

import (
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func writeDOT(p printer, a *answer) error     { return draw(a).writeDOT(p) }
func writeMermaid(p printer, a *answer) error { return draw(a).writeMermaid(p) }

// draw shows what requires what.
func draw(a *answer) *drawing {
	d, failed := new(drawing), map[catalog.ID]string{}
	for _, c := range a.catalogs {
		if !c.view.Usable() {
			failed[c.spec.ID] = d.add(&d.loose, box{lines: []string{"catalog " + c.spec.ID.String(), "Failed: " + string(c.health.Reason)}, look: lookFailed})
		}
	}
	for _, ns := range a.resolved {
		g := namespaceGraph{
			drawing: d, failed: failed, frame: frame{label: "namespace " + ns.request.Namespace},
			bundles: map[*catalog.Bundle]string{}, linked: map[arrow]bool{},
		}
		g.drawBundles(ns)
		for _, s := range ns.request.Subscriptions {
			i := slices.IndexFunc(ns.explanations, func(e *resolver.Explanation) bool { return e.Verdict.Subscription == s.Name })
			g.drawSubscription(s, ns.explanations[i], a.findings[subject{ns.request.Namespace, s.Name}])
		}
		g.drawDependencies(ns)
		d.frames = append(d.frames, g.frame)
	}
	return d
}

// namespaceGraph is one namespace's part of a drawing. Its strings are the IDs of boxes.
type namespaceGraph struct {
	drawing *drawing
	failed  map[catalog.ID]string
	frame   frame
	bundles map[*catalog.Bundle]string
	linked  map[arrow]bool
}

func (g *namespaceGraph) add(b box, provisional []catalog.ID) string {
	if provisional != nil {
		b.lines = append(b.lines, "provisional")
		if b.look != lookFailed {
			b.look = lookProvisional
		}
	}
	id := g.drawing.add(&g.frame.boxes, b)
	for _, culprit := range provisional {
		g.link(arrow{from: id, to: g.failed[culprit], dashed: true})
	}
	return id
}

func (g *namespaceGraph) addOnce(b box) string {
	for _, drawn := range g.frame.boxes {
		if slices.Equal(drawn.lines, b.lines) {
			return drawn.id
		}
	}
	return g.add(b, nil)
}

func (g *namespaceGraph) link(a arrow) {
	if !g.linked[a] && a.to != "" { // a catalog that failed only to describe a bundle has no box
		g.linked[a] = true
		g.drawing.arrows = append(g.drawing.arrows, a)
	}
}

func (g *namespaceGraph) drawBundles(ns resolved) {
	for _, b := range ns.Kept {
		g.bundles[b] = g.add(box{lines: []string{b.Name(), "installed"}, look: lookKept}, nil)
	}
	for _, change := range ns.Changes {
		lines := []string{change.Bundle.Name(), fmt.Sprintf("%s, %s", change.Catalog, change.Channel.Name())}
		if change.Replaces != nil {
			lines = append(lines, "replaces "+change.Replaces.Name())
		}
		g.bundles[change.Bundle] = g.add(box{lines: lines, look: lookChange}, change.Provisional)
	}
}

func (g *namespaceGraph) drawSubscription(s resolver.Subscription, e *resolver.Explanation, findings []kube.Finding) {
	v := e.Verdict
	b := box{lines: []string{"subscription " + s.Name, string(v.Outcome)}, look: lookKept, round: true}
	if v.Reason != "" {
		b.lines[1], b.look = b.lines[1]+": "+string(v.Reason), lookHeld
	}
	if v.Outcome == resolver.OutcomeBlocked {
		b.look = lookFailed
	}
	for _, f := range findings {
		line := "error: " + string(f.Code)
		if f.Severity == resolver.SeverityError && f.Code != kube.Code(v.Reason) && !slices.Contains(b.lines, line) {
			b.lines, b.look = append(b.lines, line), lookFailed
		}
	}
	id := g.add(b, v.Provisional)
	if v.Bundle != nil {
		g.link(arrow{from: id, to: g.bundles[v.Bundle]})
	}
	if awaited := g.failed[v.Awaiting]; awaited != "" {
		g.link(arrow{from: id, to: awaited, label: "waits for", dashed: true})
	} else if v.Reason != "" {
		g.drawLack(id, e, s)
	}
}

func (g *namespaceGraph) drawDependencies(ns resolved) {
	for _, dep := range ns.Dependencies() {
		provider := g.bundles[dep.Provider]
		if dep.Provider == nil && slices.ContainsFunc(ns.request.ProvidedAPIs, dep.Requirement.MetByAPI) {
			provider = g.addOnce(box{lines: []string{"provided outside"}, look: lookKept})
		} else if dep.Provider == nil {
			provider = g.add(box{lines: []string{"no provider"}, look: lookFailed}, nil)
		}
		g.link(arrow{from: g.bundles[dep.Requirer], to: provider, label: dep.Requirement.String()})
	}
}
