package resolver

import (
	"context"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/parts"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
	"github.com/bulkhead/bulkhead/resolver/internal/remedy"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

const mostRemedies = 3

// trials finds which proposed edits work, by making each and resolving the parts that it concerns.
type trials struct {
	call
	state state
	base  *parts.Resolution

	// These are filled on first use.
	parts  []*parts.Part
	others *parts.Map // nil if there is one part
}

// The faults of a remedy that works. Their sum ranks it, lowest first.
const (
	onlyStays    = 1 // it ends a complaint, but brings no new bundle
	leavesStable = 2 // it leads to an unstable channel
)

// remedies offers the best edit of each kind to each subscription.
func (t *trials) remedies(ctx context.Context, v *cause.Verdict) ([]Remedy, error) {
	if v.Reason() == "" && v.PassedOver() == nil {
		return nil, nil
	}
	type ranked struct {
		Remedy
		faults int
	}
	var found []ranked // best first
	for _, edit := range remedy.Propose(t.setting, v) {
		if len(found) >= mostRemedies && found[mostRemedies-1].faults == 0 || t.outOfTime() {
			break
		}
		faults := 0
		if !edit.Meant && edit.Unstable(t.setting) != nil {
			faults = leavesStable
		}
		similar := func(r ranked) bool { return r.Kind == RemedyKind(edit.Kind) && r.Subscription.Name == edit.Of.Name }
		noWorse := func(r ranked) bool { return similar(r) && r.faults <= faults }
		if slices.ContainsFunc(found, noWorse) {
			continue
		}
		after, err := t.try(ctx, v, edit)
		if err != nil {
			return nil, err
		}
		if after == nil {
			continue
		}
		if after.Taken == nil && v.Install != nil {
			faults += onlyStays
		}
		if !slices.ContainsFunc(found, noWorse) {
			found = append(slices.DeleteFunc(found, similar), ranked{t.remedyOf(v, edit, after), faults})
			slices.SortStableFunc(found, func(a, b ranked) int { return a.faults - b.faults })
		}
	}
	var best []Remedy
	for _, r := range found[:min(len(found), mostRemedies)] {
		best = append(best, r.Remedy)
	}
	return best, nil
}

func (t *trials) remedyOf(before *cause.Verdict, edit remedy.Edit, after *cause.Verdict) Remedy {
	r := Remedy{Kind: RemedyKind(edit.Kind), Subscription: subscriptionOf(edit.Spec), Bundle: after.Ending(), Unstable: edit.Unstable(t.setting)}
	var first *catalog.Bundle
	if edit.Of == before.Subscription && before.Install == nil {
		first = r.Bundle
	}
	r.Behind = edit.Behind(t.setting, first)
	if edit.Uninstalls {
		r.Uninstalls = edit.Of.Install.Bundle
	}
	for _, leg := range edit.Then {
		r.Then = append(r.Then, Switch{At: leg.At, Channel: leg.Channel.Name(), Midway: leg.Midway})
	}
	return r
}

func (t *trials) outOfTime() bool {
	return !t.options.Deadline.IsZero() && time.Until(t.options.Deadline) <= 0
}

// try returns the verdict that v's subscription gets once the edit is made, or nil if it does not work.
func (t *trials) try(ctx context.Context, v *cause.Verdict, edit remedy.Edit) (*cause.Verdict, error) {
	if err := t.findParts(ctx); err != nil {
		return nil, err
	}
	budget := simulate.NewBudget(NoLimit)
	if !t.options.Deadline.IsZero() { // a quarter, so that one hard edit leaves time for the rest
		budget = simulate.NewBudget(max(time.Until(t.options.Deadline)/4, 1))
	}
	options := t.options
	options.Beside, options.Still = t.others, t.base.Still
	if options.Still.Subscriptions[edit.Of.Name] {
		options.Still = options.Still.Clone()
		delete(options.Still.Subscriptions, edit.Of.Name)
	}
	concerned := t.parts
	if t.others != nil {
		concerned = slices.Compact([]*parts.Part{t.others.PartOf(v.Name), t.others.PartOf(edit.Of.Name)})
	}
	for {
		rules := &phases{call: call{t.setting, options}}
		// An edit with no later switches is judged by its first step.
		stop := func(step) bool { return edit.Then == nil }
		way, err := simulation{Rules: rules, Budget: budget, Edits: editsOf(edit), Stop: stop}.Follow(ctx, t.state.of(concerned))
		if err != nil {
			return nil, err
		}
		known := len(concerned)
		for _, part := range rules.touched {
			if !slices.Contains(concerned, part) {
				concerned = append(concerned, part)
			}
		}
		if len(concerned) == known {
			return judge(v, edit, concerned, way.First().Answer, way.End.Answer), nil
		}
	}
}

func (t *trials) findParts(ctx context.Context) error {
	if t.parts != nil {
		return nil
	}
	t.parts = t.base.Parts
	if len(t.parts) == 1 && t.state.isLarge() {
		options := t.options
		options.Apart, options.Still = true, t.base.Still
		apart, err := parts.Resolve(ctx, t.base.Namespace, options)
		if err != nil {
			return err
		}
		t.parts = apart.Parts
	}
	if len(t.parts) > 1 {
		t.others = parts.NewMap(t.parts)
	}
	return nil
}

// editsOf returns the edit, and then each later switch. That is due once its bundle
// is installed and, unless it is made midway, nothing more changes.
func editsOf(edit remedy.Edit) []stateEdit {
	edits := []stateEdit{{Apply: func(s state) state { return edited(s, edit) }}}
	for _, leg := range edit.Then {
		edits = append(edits, stateEdit{
			Due: func(s step) bool {
				has := verdictIn(s.Answer, edit.Of.Name).Installed()
				return has != nil && has.Name() == leg.At.Name() && (leg.Midway || len(s.Answer.Changes) == 0)
			},
			Apply: func(s state) state {
				s.subscriptions = slices.Clone(s.subscriptions)
				i := slices.IndexFunc(s.subscriptions, func(other Subscription) bool { return other.Name == edit.Of.Name })
				s.subscriptions[i].Channel = leg.Channel.Name()
				return s
			},
		})
	}
	return edits
}

func edited(s state, edit remedy.Edit) state {
	s.subscriptions = slices.DeleteFunc(slices.Clone(s.subscriptions), func(other Subscription) bool { return other.Name == edit.Of.Name })
	if edit.Kind != remedy.Remove {
		s.subscriptions = append(s.subscriptions, subscriptionOf(edit.Spec))
	}
	if edit.Uninstalls {
		s.installed = uninstall(s.installed, edit.Of.Install.Bundle.Name())
	}
	return s
}

func verdictIn(r *parts.Resolution, subscription string) *cause.Verdict {
	return &r.Verdicts[slices.IndexFunc(r.Verdicts, func(v cause.Verdict) bool { return v.Name == subscription })]
}

// judge returns v's new verdict if it is better, the whole way can be gone, and nothing else is harmed.
func judge(v *cause.Verdict, edit remedy.Edit, before []*parts.Part, first, last *parts.Resolution) *cause.Verdict {
	after, end := verdictIn(first, v.Name), verdictIn(last, v.Name)
	cameBack := edit.Then == nil || end.Reason() == "" && end.Channel == edit.Then[len(edit.Then)-1].Channel.Name()
	if !improves(v, after) || !cameBack || harms(before, first) || harms(before, last) {
		return nil
	}
	return after
}

func improves(before, after *cause.Verdict) bool {
	switch {
	case before.Taken != nil:
		return after.Taken != nil && versions.Above(after.Taken.Bundle, before.Taken.Bundle)
	case len(before.Offers) > 0 && before.Install != nil:
		return after.Taken != nil // a channel with no upgrade would only hide the one that is held
	default:
		return after.Reason() == ""
	}
}

// harms reports whether a subscription is newly denied, or an installed bundle's requirement newly waived.
func harms(before []*parts.Part, after *parts.Resolution) bool {
	type waiver struct {
		csv         string
		requirement *catalog.Requirement
	}
	denied, waived := map[string]reason.Reason{}, map[waiver]bool{}
	for _, part := range before {
		for i := range part.Verdicts {
			denied[part.Verdicts[i].Name] = part.Verdicts[i].Reason()
		}
		for _, p := range part.Problems {
			if p.Waives() {
				waived[waiver{p.Installs[0].Bundle.Name(), p.Requirement}] = true
			}
		}
	}
	return slices.ContainsFunc(after.Verdicts, func(v cause.Verdict) bool { return v.Reason() != "" && denied[v.Name] == "" }) ||
		slices.ContainsFunc(after.Problems, func(p cause.Problem) bool {
			return p.Waives() && !waived[waiver{p.Installs[0].Bundle.Name(), p.Requirement}]
		})
}
