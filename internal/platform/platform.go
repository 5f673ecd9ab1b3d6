// Package platform knows the versions of Kubernetes and OpenShift.
package platform

import (
	"fmt"
	"math"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
)

// Kube reads a cluster's version of Kubernetes. A suffix, as in "v1.34.3-eks-1", is ignored.
func Kube(version string) (semver.Version, error) {
	release, err := semver.ParseTolerant(withoutSuffix(version))
	if err != nil {
		return release, fmt.Errorf("%q is not a Kubernetes version such as 1.34.3", version)
	}
	return release, nil
}

// OpenShift reads a cluster's version of OpenShift, and returns its [Minor].
func OpenShift(version string) (semver.Version, error) {
	release, err := semver.ParseTolerant(withoutSuffix(version))
	if err != nil {
		return release, notOpenShift(version)
	}
	return Minor(release), nil
}

func notOpenShift(version string) error {
	return fmt.Errorf("%q is not an OpenShift version such as 4.18", version)
}

// Minor drops the patch level of an OpenShift version. 4.23 and 5.0 are one release.
func Minor(v semver.Version) semver.Version {
	if v.Major == 4 && v.Minor == 23 {
		return semver.Version{Major: 5}
	}
	return semver.Version{Major: v.Major, Minor: v.Minor}
}

// KubeVersionOf returns the minor version of Kubernetes, such as "1.31", that an
// OpenShift version ships.
func KubeVersionOf(openShift string) (string, error) {
	switch release, _ := OpenShift(openShift); release.Major {
	case 4:
		return fmt.Sprintf("1.%d", release.Minor+13), nil
	case 5:
		return fmt.Sprintf("1.%d", release.Minor+36), nil
	default:
		return "", notOpenShift(openShift)
	}
}

// StrictMinKubeVersion returns the test that OLM puts to a CSV once it is created,
// which also refuses a minKubeVersion that is not three numbers. If the cluster's
// version has only two, it stands for the last of that series.
func StrictMinKubeVersion(cluster string) (func(*catalog.Bundle) error, error) {
	have, err := Kube(cluster)
	if err != nil {
		return nil, err
	}
	if !hasPatch(cluster) {
		have.Patch = math.MaxUint64
	}
	return func(b *catalog.Bundle) error {
		written := b.MinKubeVersion()
		if written == "" {
			return nil
		}
		want, err := Kube(written)
		if err != nil || !hasPatch(written) {
			return fmt.Errorf("its minKubeVersion %q is not three numbers", written)
		}
		if want.GT(have) {
			return fmt.Errorf("it needs Kubernetes %s or later, and the cluster has %s", want, strings.TrimPrefix(withoutSuffix(cluster), "v"))
		}
		return nil
	}, nil
}

func hasPatch(version string) bool { return strings.Count(withoutSuffix(version), ".") == 2 }

func withoutSuffix(version string) string {
	if suffix := strings.IndexAny(version, "-+"); suffix >= 0 {
		return version[:suffix]
	}
	return version
}
