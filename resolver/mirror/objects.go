package mirror

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/text"
)

// files returns a pruned catalog's files by path: one for each package, with its objects in their original order.
func (c *Catalog) files(ctx context.Context, origin fbc.Walker) (map[string][]byte, error) {
	held := map[*catalog.Bundle]bool{}
	for _, b := range slices.Concat(c.Bundles, c.Between) {
		held[b.Bundle] = true
	}
	files := map[string][]byte{}
	err := origin.Walk(ctx, func(object fbc.Object) error {
		s := c.selected(object.Package)
		if s == nil {
			return nil
		}
		pruned, err := s.pruneObject(object, held)
		if pruned == nil || err != nil {
			return err
		}
		pruned = pruned.Clone()
		if err := pruned.Indent(jsontext.WithIndent("  ")); err != nil {
			return err
		}
		name := path.Join(text.ObjectName(object.Package), "catalog.json")
		files[name] = append(append(files[name], pruned...), '\n')
		return nil
	})
	return files, err
}

// pruneObject returns nil for an object that the pruned package does without.
func (s *selection) pruneObject(object fbc.Object, held map[*catalog.Bundle]bool) (jsontext.Value, error) {
	switch object.Schema {
	case "olm.package":
		if first := s.channels()[0]; first != s.pkg.DefaultChannel() {
			return withMember(object.JSON, "defaultChannel", first.Name())
		}
	case "olm.channel":
		entries := s.entries[s.pkg.Channel(object.Name)]
		if entries == nil {
			return nil, nil
		}
		return withMember(object.JSON, "entries", oldestFirst(entries))
	case "olm.bundle":
		if !held[s.pkg.Bundle(object.Name)] {
			return nil, nil
		}
	case "olm.deprecations":
		return s.pruneDeprecations(object, held)
	}
	return object.JSON, nil
}

type channelEntry struct {
	Name      string   `json:"name"`
	Replaces  string   `json:"replaces,omitempty"`
	Skips     []string `json:"skips,omitempty"`
	SkipRange string   `json:"skipRange,omitempty"`
}

func oldestFirst(entries []catalog.EntrySpec) (written []channelEntry) {
	for _, e := range slices.Backward(entries) {
		written = append(written, channelEntry{e.Name, e.Replaces, e.Skips, e.SkipRange})
	}
	return written
}

// pruneDeprecations drops the notices about what is gone, which opm would reject.
func (s *selection) pruneDeprecations(object fbc.Object, held map[*catalog.Bundle]bool) (jsontext.Value, error) {
	type notice struct {
		Reference struct {
			Schema string          `json:"schema"`
			Name   document.Scalar `json:"name,omitempty"`
		} `json:"reference"`
		Message document.Scalar `json:"message"`
	}
	var deprecations struct {
		Entries []notice `json:"entries"`
	}
	if err := json.Unmarshal(object.JSON, &deprecations, document.Caseless); err != nil {
		return nil, err
	}
	notices := slices.DeleteFunc(deprecations.Entries, func(n notice) bool {
		name := string(n.Reference.Name)
		return n.Reference.Schema == "olm.channel" && s.entries[s.pkg.Channel(name)] == nil ||
			n.Reference.Schema == "olm.bundle" && !held[s.pkg.Bundle(name)]
	})
	if len(notices) == 0 {
		return nil, nil
	}
	return withMember(object.JSON, "entries", notices)
}

// withMember returns a JSON object with one member set, however its name was capitalised.
func withMember[T any](object []byte, name string, value T) (jsontext.Value, error) {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(object, &members, document.Caseless); err != nil {
		return nil, err
	}
	maps.DeleteFunc(members, func(key string, _ jsontext.Value) bool { return strings.EqualFold(key, name) })
	encoded, err := json.Marshal(value, document.Caseless)
	if err != nil {
		return nil, err
	}
	members[name] = encoded
	return json.Marshal(members, document.Caseless, json.Deterministic(true))
}
