package olmv1

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// nextRelease is the minor version of OpenShift that follows the cluster's.
type nextRelease struct {
	version string
	allows  resolver.Rule // nil if the cluster's version is unknown
}

func (in *inspector) findNextRelease() error {
	if in.options.OpenShiftVersion == "" {
		return nil
	}
	present, err := platform.OpenShift(in.options.OpenShiftVersion)
	if err != nil {
		return err
	}
	in.nextRelease.version = fmt.Sprintf("%d.%d", present.Major, present.Minor+1)
	in.nextRelease.allows, err = resolver.MaxOpenShiftVersion(in.nextRelease.version)
	return err
}

// clusterUpgrade warns if the bundle that an extension is left with keeps the cluster on its version.
func (in *inspector) clusterUpgrade(ctx context.Context, a Answer, w way) []finding.Finding {
	next := in.nextRelease
	if w.last == nil {
		if a.Installed.Name != "" && next.allows != nil {
			in.skipped.add(skippedCheck{lack: lackInstalled, bundle: a.Installed.Name})
		}
		return nil
	}
	limit, count := w.last.Property("olm.maxOpenShiftVersion")
	if count > 0 && next.allows == nil {
		in.skipped.add(skippedCheck{lack: lackOpenShiftVersion, bundle: w.last.Name()})
	}
	if next.allows == nil || next.allows(w.last) == nil {
		return nil
	}
	f := finding.Finding{
		Code: finding.BlocksClusterUpgrade, Severity: resolver.SeverityWarning, Bundles: []string{w.last.Name()},
		Message: fmt.Sprintf("%s blocks the cluster's upgrade to OpenShift %s: its olm.maxOpenShiftVersion is %s", text.Bundle(w.last), next.version, strings.Trim(limit, `"`)),
		Next:    "wait for a version that supports " + next.version + ", or uninstall it before upgrading the cluster",
	}
	if remedy := in.clearBlock(ctx, a.Extension); remedy != nil {
		f.Next, f.Action.ExtensionRemedy = remedy.String(), remedy
	}
	return []finding.Finding{f}
}

// clearBlock tries the extension without its version range, and on other channels.
func (in *inspector) clearBlock(ctx context.Context, e extension.Extension) *extension.Remedy {
	stable, unstable := in.request.OtherChannels(e)
	for _, channel := range slices.Concat([]string{""}, stable, unstable) {
		for _, version := range slices.Compact([]string{e.Version, ""}) {
			edited := e
			if edited.Version = version; channel != "" {
				edited.Channels = []string{channel}
			}
			if remedy := in.tryEdit(ctx, e, edited, func(b *catalog.Bundle) bool { return in.nextRelease.allows(b) == nil }); remedy != nil {
				remedy.Unstable = slices.Contains(unstable, channel)
				return remedy
			}
		}
	}
	return nil
}
