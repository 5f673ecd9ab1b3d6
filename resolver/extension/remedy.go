package extension

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// Remedy is a series of edits to an extension. In simulation they left it UpToDate,
// with no [Refusal] on the way.
type Remedy struct {
	// From is the extension as it is.
	From Extension
	// Edits are made in turn, each once the one before it has had its effect.
	Edits []Edit
	// Bundle is what the extension then ends with.
	Bundle *catalog.Bundle
	// Unstable says that an edit moves it to a channel that is not meant for production.
	Unstable bool
}

// Edit is one change to an extension's spec.
type Edit struct {
	// Extension is what it should become.
	Extension Extension
	// Installs are the bundles that it then goes through.
	Installs []*catalog.Bundle
}

// Remedies returns up to three remedies, best first, for an extension whose path ends
// Held or Blocked, stays short of a later version, or has a step that OLM
// v1 refuses. It returns those found so far if the budget runs out.
//
// Refuses, if not nil, reports more bundles that will not install.
func Remedies(ctx context.Context, request Request, e Extension, refuses func(*catalog.Bundle) bool) ([]Remedy, error) {
	const most = 3
	if err := request.prepare(); err != nil {
		return nil, err
	}
	s := search{request: &request, budget: simulate.NewBudget(request.Budget), from: e, refuses: refuses}
	w, err := request.follow(ctx, s.budget, e)
	if err != nil {
		return nil, err
	}
	var remedies []Remedy
	_, unstable := request.OtherChannels(e)
	for specs := range s.proposals(ctx, w) {
		if remedy, works := s.try(ctx, specs); works {
			remedy.Unstable = slices.ContainsFunc(specs, func(spec Extension) bool {
				return len(spec.Channels) == 1 && slices.Contains(unstable, spec.Channels[0])
			})
			remedies = append(remedies, remedy)
		}
		if len(remedies) == most || s.budget.Spent() || ctx.Err() != nil {
			break
		}
	}
	return remedies, ctx.Err()
}

// search looks for one extension's remedies.
type search struct {
	request *Request
	budget  *simulate.Budget
	from    Extension
	refuses func(*catalog.Bundle) bool
	// least, if set, is the lowest version that a remedy may end with.
	least *catalog.Bundle
}

func (s *search) refused(b *catalog.Bundle) bool {
	return len(Refusals(b)) > 0 || s.refuses != nil && s.refuses(b)
}

func (s *search) suffices(b *catalog.Bundle) bool {
	return s.least == nil || compareVersions(versionOf(b), versionOf(s.least)) >= 0
}

// try gives the extension each spec in turn, and reports whether that ends well.
func (s *search) try(ctx context.Context, specs []Extension) (remedy Remedy, works bool) {
	remedy = Remedy{From: s.from}
	state := s.from
	for _, spec := range specs {
		spec.Installed = state.Installed
		w, err := s.request.follow(ctx, s.budget, spec)
		if err != nil || w.End.Answer.Outcome != resolver.OutcomeUpToDate {
			return remedy, false
		}
		edit := Edit{Extension: spec}
		for _, taken := range w.Steps {
			if s.refused(taken.Answer.Bundle) {
				return remedy, false
			}
			edit.Installs = append(edit.Installs, taken.Answer.Bundle)
		}
		remedy.Edits, remedy.Bundle, state = append(remedy.Edits, edit), w.End.Answer.Bundle, w.End.State
	}
	return remedy, s.suffices(remedy.Bundle)
}

// String words the remedy as an instruction.
func (r Remedy) String() string {
	var steps []string
	before := r.From
	for _, edit := range r.Edits {
		step := wordEdit(before, edit.Extension)
		switch last := len(edit.Installs) - 1; {
		case last < 0:
			step += ", to stay at " + edit.Extension.Installed.Version
		case last == 0 && edit.Extension.Version == text.Version(edit.Installs[0]) && len(steps) < len(r.Edits)-1:
		case last == 0 || len(r.Edits) == 1:
			step += ", to get " + text.Bundle(edit.Installs[last])
		default:
			versions := make([]string, last)
			for i, b := range edit.Installs[:last] {
				versions[i] = text.Version(b)
			}
			step += ", to get " + text.Bundle(edit.Installs[last]) + " by way of " + text.List(versions, "and", 8)
		}
		steps, before = append(steps, step), edit.Extension
	}
	instruction := strings.Join(steps, "; once that is installed, ")
	if r.Unstable {
		instruction += " (an unstable channel)"
	}
	return text.Plain(instruction)
}

func wordEdit(from, to Extension) string {
	var changes []string
	change := func(field, before, after string) {
		switch {
		case before == after:
		case after == "":
			changes = append(changes, "remove its "+field)
		default:
			changes = append(changes, "set its "+field+" to "+after)
		}
	}
	quoted := func(version string) string {
		if strings.ContainsAny(version, " <>=") {
			return fmt.Sprintf("%q", version)
		}
		return version
	}
	if from.Package != to.Package {
		changes = append(changes, "create it again with the packageName "+to.Package)
	}
	change("selector", from.Selector.String(), to.Selector.String())
	change("channels", strings.Join(slices.Sorted(slices.Values(from.Channels)), ", "), strings.Join(slices.Sorted(slices.Values(to.Channels)), ", "))
	change("version", quoted(from.Version), quoted(to.Version))
	if to.SelfCertified && !from.SelfCertified {
		changes = append(changes, "if you have tested this move, which its publisher does not offer, set its upgradeConstraintPolicy to SelfCertified")
	}
	return strings.Join(changes, " and ")
}
