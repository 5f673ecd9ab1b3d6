package cli

import (
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
)

// locations are the values of --catalog. One that was given no name has the zero ID.
type locations map[catalog.ID]string

// parseLocations reads the values of a flag of the form [NS/NAME=]LOCATION.
func parseLocations(flag string, arguments []string) (locations, error) {
	given := locations{}
	for _, argument := range arguments {
		var id catalog.ID
		qualified, location, named := strings.Cut(argument, "=")
		if !named || strings.Contains(qualified, "://") || strings.IndexAny(qualified, "./") == 0 {
			location = argument
		} else {
			id.Namespace, id.Name, _ = strings.Cut(qualified, "/")
			if id.Namespace == "" || id.Name == "" || location == "" || strings.ContainsAny(qualified, "@:") || strings.Contains(id.Name, "/") {
				return nil, usagef("%s %s: want NS/NAME=LOCATION", flag, redact.Quote(argument))
			}
		}
		if err := validateLocation(location); err != nil {
			return nil, usagef("%s: %w", flag, err)
		}
		switch known := given[id]; {
		case known == "" || known == location:
			given[id] = location
		case id == catalog.ID{}:
			return nil, usagef("only one %s can go without a name: give the others as NS/NAME=LOCATION", flag)
		default:
			return nil, usagef("%s %s is given two locations", flag, id)
		}
	}
	return given, nil
}

// name gives the location without a name to the only one of the candidates that
// has no location yet, or to fallback if there is no such candidate.
func (l locations) name(flag string, candidates []catalog.ID, fallback catalog.ID) error {
	location, ok := l[catalog.ID{}]
	if !ok {
		return nil
	}
	candidates = slices.Compact(slices.SortedFunc(slices.Values(candidates), catalog.ID.Compare))
	candidates = slices.DeleteFunc(candidates, func(id catalog.ID) bool { return l[id] != "" })
	switch {
	case len(candidates) > 1:
		return usagef("%s %s could be %s: say which, as NS/NAME=LOCATION", flag, redact.Location(location), text.List(slice.Map(candidates, catalog.ID.String), "or", 5))
	case len(candidates) == 1:
		fallback = candidates[0]
	case l[fallback] != "":
		return usagef("%s %s needs a name, as NS/NAME=LOCATION", flag, redact.Location(location))
	}
	delete(l, catalog.ID{})
	l[fallback] = location
	return nil
}
