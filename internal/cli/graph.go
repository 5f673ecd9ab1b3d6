package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// draw shows what requires what.
func draw(a *answer) *drawing {
	d, failed := new(drawing), map[catalog.ID]string{}
	for _, c := range a.catalogs {
		if !c.view.Usable() {
			failed[c.spec.ID] = d.add(&d.loose, box{lines: []string{"catalog " + c.spec.ID.String(), "Failed: " + string(c.health.Reason)}, look: lookFailed})
		}
	}
	for _, ns := range a.resolved {
		d.drawNamespace(ns, failed)
	}
	return d
}

func (d *drawing) drawNamespace(ns resolved, failed map[catalog.ID]string) {
	c, ids := frame{label: "namespace " + ns.request.Namespace}, map[*catalog.Bundle]string{}
	addMarked := func(b box, provisional []catalog.ID) string {
		if provisional != nil {
			b.lines, b.look = append(b.lines, "provisional"), lookProvisional
		}
		id := d.add(&c.boxes, b)
		for _, culprit := range provisional {
			d.arrows = append(d.arrows, arrow{from: id, to: failed[culprit], dashed: true})
		}
		return id
	}
	for _, b := range ns.Kept {
		ids[b] = d.add(&c.boxes, box{lines: []string{b.Name(), "installed"}, look: lookKept})
	}
	for _, change := range ns.Changes {
		lines := []string{change.Bundle.Name(), fmt.Sprintf("%s, %s", change.Catalog, change.Channel.Name())}
		if change.Replaces != nil {
			lines = append(lines, "replaces "+change.Replaces.Name())
		}
		ids[change.Bundle] = addMarked(box{lines: lines, look: lookChange}, change.Provisional)
	}
	for _, v := range ns.Subscriptions {
		state := string(v.Outcome)
		if v.Reason != "" {
			state += ": " + string(v.Reason)
		}
		outcomeLook := map[resolver.Outcome]look{resolver.OutcomeHeld: lookHeld, resolver.OutcomeBlocked: lookFailed}[v.Outcome]
		id := addMarked(box{lines: []string{"subscription " + v.Subscription, state}, look: cmp.Or(outcomeLook, lookKept), round: true}, v.Provisional)
		if v.Bundle != nil {
			d.arrows = append(d.arrows, arrow{from: id, to: ids[v.Bundle]})
		}
		if awaited := failed[v.Awaiting]; awaited != "" {
			d.arrows = append(d.arrows, arrow{from: id, to: awaited, label: "waits for", dashed: true})
		}
	}
	for _, dep := range ns.Dependencies() {
		provider := ids[dep.Provider]
		if dep.Provider == nil && slices.ContainsFunc(ns.request.ProvidedAPIs, dep.Requirement.MetByAPI) {
			provider = d.add(&c.boxes, box{lines: []string{"provided outside"}, look: lookKept})
		} else if dep.Provider == nil {
			provider = d.add(&c.boxes, box{lines: []string{"no provider"}, look: lookFailed})
		}
		d.arrows = append(d.arrows, arrow{from: ids[dep.Requirer], to: provider, label: dep.Requirement.String()})
	}
	d.frames = append(d.frames, c)
}
