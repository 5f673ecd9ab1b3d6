package resolver

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/parts"
)

// Path is the series of changes that a namespace goes through if nothing else happens.
type Path struct {
	// Steps are the changes of each resolution in turn. None is empty.
	Steps [][]Change
	// Images are those of all the bundles in Steps, sorted. The images that those
	// bundles run are not included: package mirror lists all that a cluster needs.
	Images []string
	// Loops says that the last step returns to an earlier state, so upgrades never end.
	Loops bool
	// Final is the resolution after the last step. It has changes only if the path loops.
	Final *Result
}

// UpgradePath applies the changes in simulation, giving each dependency its
// subscription, and resolves again until nothing changes. It assumes that each
// new CSV installs and lets itself be upgraded. All steps share the one budget,
// and what runs out of it stands still from then on. Its errors are those of [Resolve].
func UpgradePath(ctx context.Context, request Request) (*Path, error) {
	c, err := newCall(&request)
	if err != nil {
		return nil, err
	}
	w := walk{call: c, seen: map[fingerprint]bool{}}
	for s := request.state(); ; {
		options := w.options
		options.Apart = s.isLarge()
		resolution, err := c.resolve(ctx, s, options)
		if err != nil {
			return nil, err
		}
		w.options.Still = resolution.Still
		result := resultOf(resolution, nil)
		if !w.step(fingerprintOf(s, result), result) {
			return &Path{Steps: w.steps, Images: images(w.steps), Loops: len(result.Changes) > 0, Final: result}, nil
		}
		s, err = w.goOn(ctx, s, resolution, result)
		if err != nil {
			return nil, err
		}
	}
}

// walk is an upgrade path under way.
type walk struct {
	call
	steps [][]Change
	seen  map[fingerprint]bool
}

// step records the changes, unless there are none or they were made from that state before.
func (w *walk) step(from fingerprint, result *Result) bool {
	if len(result.Changes) == 0 || w.seen[from] {
		return false
	}
	w.steps, w.seen[from] = append(w.steps, result.Changes), true
	return true
}

// goOn applies a result. Then it follows just the parts that changed, for as long
// as they keep to themselves and a good share of them goes on changing.
func (w *walk) goOn(ctx context.Context, s state, resolution *parts.Resolution, result *Result) (state, error) {
	var quietParts, movingParts []*parts.Part
	var quietCulprits []*intake.Catalog
	for _, part := range resolution.Parts {
		if len(part.Changes) > 0 {
			movingParts = append(movingParts, part)
		} else {
			quietParts, quietCulprits = append(quietParts, part), append(quietCulprits, part.Culprits...)
		}
	}
	if quietParts == nil {
		return s.after(result, s.latest()), nil
	}
	options := w.options
	options.Beside = parts.NewMap(quietParts)
	mentioned := func(c Change) bool { return options.Beside.Mentions(c.Bundle.Name()) }
	if slices.ContainsFunc(result.Changes, mentioned) || hasUnexamined(resolution) {
		return s.after(result, s.latest()), nil
	}
	quiet := s.of(quietParts).after(&Result{Subscriptions: result.Subscriptions}, s.latest())
	moving := s.of(movingParts).after(result, s.latest())
	quietPrint, latest, fewest := fingerprintOf(quiet, result), quiet.latest(), len(result.Changes)/4
	for {
		next, err := w.resolve(ctx, moving, options)
		if err != nil {
			return state{}, err
		}
		w.options.Still, options.Still = next.Still, next.Still
		next.Culprits = parts.DistinctCatalogs(slices.Concat(next.Culprits, quietCulprits))
		result := resultOf(next, options.Beside)
		if next.Touched != nil || hasUnexamined(next) || len(result.Changes) < fewest || !w.step(quietPrint.with(fingerprintOf(moving, result)), result) {
			return state{slices.Concat(quiet.subscriptions, moving.subscriptions), slices.Concat(quiet.installed, moving.installed)}, nil
		}
		if moving.latest().After(latest) {
			latest = moving.latest()
		}
		moving = moving.after(result, latest)
	}
}

// hasUnexamined reports whether some install may depend on any other part.
func hasUnexamined(r *parts.Resolution) bool {
	return slices.ContainsFunc(r.Problems, func(p cause.Problem) bool { return p.Kind == cause.Unexamined })
}

func images(steps [][]Change) (images []string) {
	for _, change := range slices.Concat(steps...) {
		if image := change.Bundle.Image(); image != "" {
			images = append(images, image)
		}
	}
	slices.Sort(images)
	return slices.Compact(images)
}
