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

// sequence numbers the releases of OpenShift: 4.N is N, and 5.0 follows 4.22.
func sequence(openShift string) (int, error) {
	switch release, _ := OpenShift(openShift); {
	case release.Minor > math.MaxInt16:
	case release.Major == 4:
		return int(release.Minor), nil
	case release.Major == 5:
		return int(release.Minor) + firstOf5, nil
	}
	return 0, notOpenShift(openShift)
}

const firstOf5 = 23

// KubeVersionOf returns the minor version of Kubernetes, such as "1.31", that an
// OpenShift version ships.
func KubeVersionOf(openShift string) (string, error) {
	n, err := sequence(openShift)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("1.%d", n+13), nil
}

// MinorName returns an OpenShift version without its patch level, or "" if it is none.
// Unlike [Minor], it leaves 4.23 as it is.
func MinorName(openShift string) string {
	release, err := semver.ParseTolerant(withoutSuffix(openShift))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d.%d", release.Major, release.Minor)
}

// SameRelease reports whether two OpenShift versions are of one minor release.
func SameRelease(a, b string) bool {
	m, errA := sequence(a)
	n, errB := sequence(b)
	return errA == nil && errB == nil && m == n
}

// Compare orders two OpenShift versions by their minor releases. What is no version comes first.
func Compare(a, b string) int {
	m, _ := sequence(a)
	n, _ := sequence(b)
	return m - n
}

// MostReleases limits how many releases a series of versions may span.
const MostReleases = 40

// Between returns the minor versions of OpenShift that lie between two, in order.
func Between(from, to string) (between []string, err error) {
	first, err := sequence(from)
	if err != nil {
		return nil, err
	}
	last, err := sequence(to)
	switch {
	case err != nil:
		return nil, err
	case last <= first:
		return nil, fmt.Errorf("%s is not a later minor version than %s", to, from)
	case last-first >= MostReleases:
		return nil, fmt.Errorf("%s is %d or more minor versions after %s", to, MostReleases, from)
	}
	for n := first + 1; n < last; n++ {
		if n < firstOf5 {
			between = append(between, fmt.Sprint("4.", n))
		} else {
			between = append(between, fmt.Sprint("5.", n-firstOf5))
		}
	}
	return between, nil
}

// ShipsCatalog reports whether a version of OpenShift still has one of the default CatalogSources.
func ShipsCatalog(openShift, name string) bool {
	n, err := sequence(openShift)
	return err != nil || name != "redhat-marketplace" || n < 22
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
