package catalogs

import (
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
)

// Locations are the values of --catalog. One that was given no name has the zero ID.
type Locations map[catalog.ID]string

// ParseLocations reads the values of a flag of the form [[NS/]NAME=]LOCATION. A name with no namespace is a ClusterCatalog's.
func ParseLocations(flag string, arguments []string) (Locations, error) {
	given := Locations{}
	for _, argument := range arguments {
		var id catalog.ID
		qualified, location, named := strings.Cut(argument, "=")
		if !named || strings.Contains(qualified, "://") || strings.IndexAny(qualified, "./") == 0 {
			location = argument
		} else {
			id.Name = qualified
			if namespace, name, namespaced := strings.Cut(qualified, "/"); namespaced {
				id = catalog.ID{Namespace: namespace, Name: name}
			}
			if id.Name == "" || location == "" || strings.ContainsAny(qualified, "@:") || strings.Contains(id.Name, "/") {
				return nil, usage.Errorf("%s %s: want NS/NAME=LOCATION, or NAME=LOCATION for a ClusterCatalog", flag, redact.Quote(argument))
			}
		}
		if err := validate(location); err != nil {
			return nil, usage.Errorf("%s: %w", flag, err)
		}
		switch known := given[id]; {
		case known == "" || known == location:
			given[id] = location
		case id == catalog.ID{}:
			return nil, usage.Errorf("only one %s can go without a name: give the others as NS/NAME=LOCATION", flag)
		default:
			return nil, usage.Errorf("%s %s is given two locations", flag, id)
		}
	}
	return given, nil
}

// Name gives the location without a name to the only one of the candidates that
// has no location yet, or to fallback if there is no such candidate.
func (l Locations) Name(flag string, candidates []catalog.ID, fallback catalog.ID) error {
	location, ok := l[catalog.ID{}]
	if !ok {
		return nil
	}
	candidates = slices.Compact(slices.SortedFunc(slices.Values(candidates), catalog.ID.Compare))
	candidates = slices.DeleteFunc(candidates, func(id catalog.ID) bool { return l[id] != "" })
	switch {
	case len(candidates) > 1:
		return usage.Errorf("%s %s could be %s: say which, as NS/NAME=LOCATION", flag, redact.Location(location), text.List(slice.Map(candidates, catalog.ID.String), "or", 5))
	case len(candidates) == 1:
		fallback = candidates[0]
	case l[fallback] != "":
		return usage.Errorf("%s %s needs a name, as NS/NAME=LOCATION", flag, redact.Location(location))
	}
	delete(l, catalog.ID{})
	l[fallback] = location
	return nil
}
