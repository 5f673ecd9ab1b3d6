package workload

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/fstest"

	"github.com/bulkhead/bulkhead/catalog"
)

// Awkward returns a small catalog with all that makes version ranges hard to get right: pre-releases, rebuilds of
// one version, skipped entries, chains that go down in version, channels that share bundles, and dependencies.
func Awkward(tb testing.TB) Catalog {
	type object = map[string]any
	r := rand.New(rand.NewPCG(1, 1))
	var content bytes.Buffer
	add := func(o object) {
		if err := json.NewEncoder(&content).Encode(o); err != nil {
			tb.Fatal(err)
		}
	}
	for n := range 60 {
		pkg := fmt.Sprintf("awkward-%02d", n)
		add(object{"schema": "olm.package", "name": pkg, "defaultChannel": "stable"})
		var names []string
		for minor := range 2 + r.IntN(4) {
			for _, suffix := range []string{"-rc.1", "-rc.2", "", "+1", "+2"} {
				if suffix != "" && r.IntN(4) > 0 {
					continue
				}
				version := fmt.Sprint("1.", minor, ".0", suffix)
				properties := []object{{"type": "olm.package", "value": object{"packageName": pkg, "version": version}}}
				if n > 0 && n%4 == 0 {
					properties = append(properties, object{"type": "olm.package.required", "value": object{"packageName": fmt.Sprintf("awkward-%02d", n-1), "versionRange": fmt.Sprint("<=1.", minor, ".0")}})
				}
				name, image := fmt.Sprint(pkg, ".v", len(names)), fmt.Sprint("registry.example/", pkg, ":", len(names))
				add(object{"schema": "olm.bundle", "package": pkg, "name": name, "image": image, "relatedImages": []object{{"image": image}}, "properties": properties})
				names = append(names, name)
			}
		}
		if i := r.IntN(3 * len(names)); i+1 < len(names) {
			names[i], names[i+1] = names[i+1], names[i]
		}
		for _, channel := range []string{"stable", "fast", "old"}[:1+r.IntN(3)] {
			members := names
			if channel != "stable" {
				first := r.IntN(len(names))
				members = names[first : first+1+r.IntN(len(names)-first)]
			}
			add(object{"schema": "olm.channel", "package": pkg, "name": channel, "entries": awkwardEntries(r, members)})
		}
	}
	return Catalog{ID: catalog.ID{Namespace: Global, Name: "awkward"}, FS: fstest.MapFS{"catalog.json": {Data: content.Bytes()}}}
}

func awkwardEntries(r *rand.Rand, names []string) (entries []map[string]any) {
	var previous string
	var skipped []string
	for i, name := range names {
		entry := map[string]any{"name": name}
		if entries = append(entries, entry); i+1 < len(names) && r.IntN(5) == 0 {
			skipped = append(skipped, name)
			continue
		}
		if entry["replaces"], entry["skips"] = previous, skipped; r.IntN(6) == 0 {
			entry["skipRange"] = "<2.0.0"
		}
		previous, skipped = name, nil
	}
	return entries
}
