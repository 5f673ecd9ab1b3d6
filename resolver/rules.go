package resolver

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/internal/text"
)

// Rule returns why a catalog's bundle may not be installed, or nil. Its error
// reaches messages and explanations, after "is ineligible: ". It must be a pure
// function of the bundle. Installed bundles are never put to it.
type Rule func(*catalog.Bundle) error

// MinKubeVersion returns a rule that refuses bundles whose minKubeVersion is
// above the cluster's version, or unreadable. A suffix, as in "v1.34.3-eks-1", is ignored.
func MinKubeVersion(cluster string) (Rule, error) {
	have, err := platform.Kube(cluster)
	if err != nil {
		return nil, err
	}
	return func(b *catalog.Bundle) error {
		if b.MinKubeVersion() == "" {
			return nil
		}
		want, err := platform.Kube(b.MinKubeVersion())
		if err != nil {
			return fmt.Errorf("its minKubeVersion %q is not a version", b.MinKubeVersion())
		}
		if want.GT(have) {
			return fmt.Errorf("it needs Kubernetes %s or later, and the cluster has %s", want, have)
		}
		return nil
	}, nil
}

// MaxOpenShiftVersion returns a rule that refuses bundles whose
// olm.maxOpenShiftVersion is below the cluster's minor version, or unreadable.
func MaxOpenShiftVersion(cluster string) (Rule, error) {
	have, err := platform.OpenShift(cluster)
	if err != nil {
		return nil, err
	}
	return func(b *catalog.Bundle) error {
		value, count := b.Property("olm.maxOpenShiftVersion")
		if count == 0 {
			return nil
		}
		if count > 1 {
			return errors.New("it has more than one olm.maxOpenShiftVersion")
		}
		most, err := semver.ParseTolerant(strings.Trim(value, `"`))
		if err != nil || most.Patch != 0 || len(most.Pre) > 0 {
			return fmt.Errorf("its olm.maxOpenShiftVersion %s is not a minor version", value)
		}
		if platform.Minor(most).LT(have) {
			return fmt.Errorf("it supports OpenShift up to %d.%d, and the cluster has %s", most.Major, most.Minor, cluster)
		}
		return nil
	}, nil
}

// InstallModes returns a rule that refuses bundles which cannot watch the targets
// of a namespace's OperatorGroup. No targets means all namespaces. A bundle whose
// modes are not known passes: see [catalog.Snapshot.Describe].
func InstallModes(namespace string, targets []string) Rule {
	needed := neededModes(namespace, slices.Compact(slices.Sorted(slices.Values(targets))))
	return func(b *catalog.Bundle) error {
		modes, known := b.InstallModes()
		i := slices.IndexFunc(needed, func(mode catalog.InstallMode) bool { return !slices.Contains(modes, mode) })
		if !known || i < 0 {
			return nil
		}
		if len(modes) == 0 {
			return fmt.Errorf("it needs install mode %s, but supports none", needed[i])
		}
		names := make([]string, len(modes))
		for j, mode := range modes {
			names[j] = string(mode)
		}
		return fmt.Errorf("it needs install mode %s, but supports only %s", needed[i], text.List(names, "and", 4))
	}
}

func neededModes(namespace string, targets []string) []catalog.InstallMode {
	own := slices.Contains(targets, namespace)
	switch {
	case len(targets) == 0 || len(targets) == 1 && targets[0] == "":
		return []catalog.InstallMode{catalog.InstallModeAllNamespaces}
	case len(targets) == 1 && own:
		return []catalog.InstallMode{catalog.InstallModeOwnNamespace}
	case len(targets) == 1:
		return []catalog.InstallMode{catalog.InstallModeSingleNamespace}
	case own:
		return []catalog.InstallMode{catalog.InstallModeMultiNamespace, catalog.InstallModeOwnNamespace}
	}
	return []catalog.InstallMode{catalog.InstallModeMultiNamespace}
}
