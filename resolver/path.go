package resolver

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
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
	way, err := simulation{Rules: &phases{call: c}, Budget: simulate.NewBudget(request.Budget)}.Follow(ctx, request.state())
	if err != nil {
		return nil, err
	}
	path := &Path{Loops: way.Loops, Final: resultOf(way.End.Answer, nil)}
	for _, s := range way.Steps {
		path.Steps = append(path.Steps, changesOf(s.Answer, nil))
	}
	path.Images = images(path.Steps)
	return path, nil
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
