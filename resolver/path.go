package resolver

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
)

// Path is the series of changes that a namespace goes through if nothing else happens.
type Path struct {
	// Steps are the changes of each resolution in turn. None is empty.
	Steps [][]Change
	// Images are those of all the bundles in Steps, sorted: what a disconnected
	// cluster must mirror. The images that those bundles run are not included.
	Images []string
	// Loops says that the last step returns to an earlier state, so upgrades never end.
	Loops bool
	// Final is the resolution after the last step. It has changes only if the path loops.
	Final *Result
}

// UpgradePath applies the changes in simulation, giving each dependency its
// subscription, and resolves again until nothing changes. It assumes that each
// new CSV installs and lets itself be upgraded. Its errors are those of [Resolve].
func UpgradePath(ctx context.Context, request Request) (*Path, error) {
	path := new(Path)
	seen := map[[sha256.Size]byte]bool{}
	for {
		result, err := Resolve(ctx, request)
		if err != nil {
			return nil, err
		}
		state := fingerprint(request.Installed, result.Subscriptions)
		if len(result.Changes) == 0 || seen[state] {
			path.Loops = len(result.Changes) > 0
			slices.Sort(path.Images)
			path.Images, path.Final = slices.Compact(path.Images), result
			return path, nil
		}
		path.Steps = append(path.Steps, result.Changes)
		for _, change := range result.Changes {
			if image := change.Bundle.Image(); image != "" {
				path.Images = append(path.Images, image)
			}
		}
		request, seen[state] = request.After(result), true
	}
}

// fingerprint identifies a state by its CSVs and their owners. Names are not
// enough, since a CSV can differ from the catalog's bundle of that name.
func fingerprint(installed []Installed, verdicts []Verdict) [sha256.Size]byte {
	var lines []string
	for _, in := range installed {
		lines = append(lines, fmt.Sprintf("%q has %q", in.Bundle.Name(), in.Bundle.Properties()))
	}
	for _, v := range verdicts {
		if v.Installed != nil {
			lines = append(lines, fmt.Sprintf("%q owns %q", v.Subscription, v.Installed.Name()))
		}
	}
	slices.Sort(lines)
	return sha256.Sum256(fmt.Appendf(nil, "%q", lines))
}

// After returns the request as it would be once its result's changes are
// installed, and each dependency has its subscription.
func (request Request) After(result *Result) Request {
	subscriptions := slices.Clone(request.Subscriptions)
	var latest time.Time
	for i := range subscriptions {
		s := &subscriptions[i]
		if s.Created.After(latest) {
			latest = s.Created
		}
		verdict, _ := result.Verdict(s.Name)
		if verdict.Bundle != nil {
			s.CurrentCSV, s.InstalledCSV = verdict.Bundle.Name(), verdict.Bundle.Name()
		}
		if verdict.Outcome == OutcomeUpgrade {
			request.Installed = uninstall(request.Installed, verdict.Installed)
		}
	}
	for _, change := range result.Changes {
		name := change.Bundle.Name()
		request.Installed = append(uninstall(request.Installed, change.Bundle), Installed{Bundle: change.Bundle})
		if change.NewSubscription != "" {
			subscriptions = append(subscriptions, Subscription{
				Name: change.NewSubscription, Created: latest.Add(time.Second),
				Catalog: change.Catalog, Package: change.Bundle.Package(), Channel: change.Channel.Name(),
				StartingCSV: name, CurrentCSV: name, InstalledCSV: name,
			})
		}
	}
	request.Subscriptions = subscriptions
	return request
}

// uninstall returns a copy without the CSV of that bundle's name, or those that it was replacing.
func uninstall(installed []Installed, b *catalog.Bundle) []Installed {
	installed = slices.Clone(installed)
	for name := b.Name(); ; {
		i := slices.IndexFunc(installed, func(in Installed) bool { return in.Bundle.Name() == name })
		if i < 0 {
			return installed
		}
		name = installed[i].Replaces
		installed = slices.Delete(installed, i, i+1)
	}
}
