package route

import (
	"errors"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// release is a Version, with the tests that it puts to bundles.
type release struct {
	name     string
	catalogs []catalog.View
	dropped  []catalog.ID
	admits   resolver.Rule // refuses an installed bundle that keeps the cluster off it
	runs     resolver.Rule // refuses a new bundle that needs a later Kubernetes
}

// readVersions fills in the minor versions that are left out. Each keeps the catalogs of the one before.
func readVersions(versions []Version) (releases []release, err error) {
	names := make([]string, len(versions))
	for i, version := range versions {
		if _, err := platform.KubeVersionOf(version.Name); err != nil {
			return nil, err
		}
		names[i] = version.Name
	}
	series, err := Series(names...)
	if err != nil {
		return nil, err
	}
	var given Version
	for _, minor := range series {
		name := minor.Name
		if name == bareVersion(versions[0].Name) {
			name, given, versions = versions[0].Name, versions[0], versions[1:]
		}
		kube, kubeErr := platform.KubeVersionOf(name)
		admits, admitsErr := resolver.MaxOpenShiftVersion(name)
		runs, runsErr := platform.StrictMinKubeVersion(kube)
		if err := errors.Join(kubeErr, admitsErr, runsErr); err != nil {
			return nil, err
		}
		releases = append(releases, release{name, given.Catalogs, given.Dropped, admits, runs})
	}
	return releases, nil
}

// seenBy gives each release exactly the catalogs that a namespace has on it.
func seenBy(request resolver.Request, releases []release) []release {
	seen := slices.Clone(releases)
	for i, r := range releases {
		seen[i].catalogs = nil
		for _, view := range request.Catalogs {
			if view, kept := r.viewOf(view); kept {
				seen[i].catalogs = append(seen[i].catalogs, view)
			}
		}
	}
	return seen
}

// viewOf returns what one of the present catalogs is on the release, unless it is dropped.
func (r release) viewOf(present catalog.View) (view catalog.View, kept bool) {
	if view = upgrades.View(r.catalogs, present.ID); view.ID != present.ID {
		view = present
	}
	return view, !slices.Contains(r.dropped, present.ID)
}

// packageOf returns the subscription's package in its own catalog, or nil.
func (r release) packageOf(s resolver.Subscription) *catalog.Package {
	return upgrades.Package(r.catalogs, s)
}

// channelsOf returns the valid channels of the subscription's package, the default one first.
func (r release) channelsOf(s resolver.Subscription) []*catalog.Channel {
	p := r.packageOf(s)
	if p == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Channels()), func(c *catalog.Channel) bool { return c.Err() != nil })
}

// channelOf returns the valid channel of that name in the subscription's package, or nil.
func (r release) channelOf(s resolver.Subscription, name string) *catalog.Channel {
	if p := r.packageOf(s); p != nil && p.Channel(name) != nil && p.Channel(name).Err() == nil {
		return p.Channel(name)
	}
	return nil
}

// hasWay reports whether a valid channel ends with the installed bundle or offers it a successor.
func hasWay(c *catalog.Channel, installed *catalog.Bundle) bool {
	return installed == nil || c.Head().Name() == installed.Name() || c.BestSuccessor(installed) != nil
}
