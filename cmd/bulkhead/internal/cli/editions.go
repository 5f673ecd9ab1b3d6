package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// edition is a catalog as one version of the cluster has it.
type edition struct {
	loaded
	// version is "" if the catalog serves them all.
	version string
}

func (e edition) String() string {
	if e.version == "" {
		return e.spec.ID.String()
	}
	return e.spec.ID.String() + " for " + e.version
}

// loadEditions loads each catalog once or for each version, and uses the present ones.
// It fails if a --catalog cannot be read, and warns of any other catalog.
func (s *state) loadEditions(ctx context.Context, c Console, versions []string) (editions []edition, err error) {
	if len(versions) == 0 {
		versions = []string{""}
	}
	for i, version := range versions {
		var wanted []declared
		var labels []string
		for _, d := range s.declared {
			switch moved, varies := d.movedTo(version, versions[0]); {
			case varies && version == "":
				return nil, usagef("the location of %s has %s: give --versions", d.spec.ID, versionMark)
			case varies:
				wanted, labels = append(wanted, moved), append(labels, version)
			case i == 0:
				wanted, labels = append(wanted, d), append(labels, "")
			}
		}
		catalogs, err := s.load(ctx, c, wanted)
		if err != nil {
			return nil, err
		}
		for j, l := range catalogs {
			e := edition{l, labels[j]}
			if !l.view.Usable() && l.location != "" {
				return nil, fmt.Errorf("catalog %s: %w", e, l.view.Err)
			} else if !l.view.Usable() {
				c.warn(fmt.Sprintf("catalog %s: %v", e, l.view.Err))
			}
			editions = append(editions, e)
		}
		if i == 0 {
			s.catalogs = catalogs
		}
	}
	s.warnOfUndeclared(c)
	return editions, s.use(s.catalogs)
}

// warnOfUndeclared names the catalogs that files subscribe to, and say nothing else about.
func (s *state) warnOfUndeclared(c Console) {
	if s.live != nil {
		return
	}
	for _, id := range slices.Compact(slices.SortedFunc(slices.Values(s.unlocated(nil)), catalog.ID.Compare)) {
		if _, declared := s.catalog(id); !declared {
			c.warn(fmt.Sprintf("catalog %[1]s is not in the input: give --catalog %[1]s=LOCATION", id))
		}
	}
}

// movedTo returns where a catalog is on some version, and whether that depends on the version.
func (d declared) movedTo(version, present string) (moved declared, varies bool) {
	if d.location != "" {
		varies = strings.Contains(d.location, versionMark)
		d.location = strings.ReplaceAll(d.location, versionMark, version)
		return d, varies
	}
	for _, separator := range []string{":v", ":"} {
		repository, tagged := strings.CutSuffix(d.spec.Image, separator+minorOf(present))
		if !tagged || present == "" {
			continue
		}
		if version != present {
			// No server in the cluster has that content yet.
			d.pull, d.spec = true, kube.CatalogSpec{
				ID: d.spec.ID, Priority: d.spec.Priority, Err: d.spec.Err, CatalogDir: d.spec.CatalogDir, Secrets: d.spec.Secrets,
				Image: repository + separator + minorOf(version),
			}
		}
		return d, true
	}
	return d, false
}
