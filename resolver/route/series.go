package route

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/bulkhead/bulkhead/internal/platform"
)

// Minor is one version of a [Series].
type Minor struct {
	Name string
	// CatalogsOf is the version whose catalogs it has: its own, unless another was named.
	CatalogsOf string
}

// Series returns every minor version that a cluster passes through, from the first of the
// listed ones to the last. "4.19=4.18" is 4.19 with 4.18's catalogs. 5.0 follows 4.22, and is
// the same release as 4.23.
func Series(listed ...string) ([]Minor, error) {
	if len(listed) == 0 {
		return nil, errNoVersion
	}
	var series []Minor
	for _, item := range listed {
		name, other, paired := strings.Cut(item, "=")
		name, other = bareVersion(name), bareVersion(other)
		if _, err := platform.KubeVersionOf(name); err != nil {
			return nil, err
		}
		if _, err := platform.KubeVersionOf(other); paired && err != nil {
			return nil, err
		}
		if len(series) > 0 {
			between, err := platform.Between(series[len(series)-1].Name, name)
			if err != nil {
				return nil, err
			}
			for _, filled := range between {
				series = append(series, Minor{filled, filled})
			}
		}
		series = append(series, Minor{name, cmp.Or(other, name)})
	}
	if len(series) > platform.MostReleases {
		return nil, fmt.Errorf("a route has at most %d versions", platform.MostReleases)
	}
	return series, nil
}

var errNoVersion = errors.New("no version is given")

func bareVersion(version string) string { return strings.TrimPrefix(strings.TrimSpace(version), "v") }
