package registry

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/operator-framework/operator-registry/pkg/api"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

// packageValue is an olm.package property, or a dependency of the same type, in
// which Version is a range.
type packageValue struct {
	PackageName document.Scalar `json:"packageName"`
	Version     document.Scalar `json:"version"`
}

// bundleSpec merges the three ways in which servers state what a bundle provides
// and requires. Properties come first, so the builder, which drops repeats,
// keeps requirements in the order of the catalog's files.
func bundleSpec(b *api.Bundle) catalog.BundleSpec {
	spec := catalog.BundleSpec{Package: b.PackageName, Name: b.CsvName, Version: source.StrictVersion(b.Version), Image: b.BundlePath}
	for _, p := range b.Properties {
		addProperty(&spec, p)
	}
	if len(b.Properties) == 0 {
		for _, gvk := range b.ProvidedApis {
			spec.Properties = append(spec.Properties, catalog.ProvidesAPI(toAPI(gvk)))
		}
	}
	for _, d := range b.Dependencies {
		addDependency(&spec, d)
	}
	if len(b.Dependencies) == 0 {
		for _, gvk := range b.RequiredApis {
			spec.Properties = append(spec.Properties, catalog.RequiresAPI(toAPI(gvk)))
		}
	}
	for _, object := range b.Object {
		spec.Manifests = append(spec.Manifests, []byte(object))
	}
	if len(b.Object) == 0 && b.CsvJson != "" {
		spec.Manifests = [][]byte{[]byte(b.CsvJson)}
	}
	spec.RelatedImages = source.RelatedImages([]byte(b.CsvJson))
	return spec
}

// withMetadata adds to spec what its CSV says, and keeps none of the CSV, which can be large.
func withMetadata(spec catalog.BundleSpec, csvJSON string, limits catalog.Limits) catalog.BundleSpec {
	csv := []byte(csvJSON)
	read := catalog.NewBundle(catalog.BundleSpec{Name: spec.Name, Manifests: [][]byte{csv}}, limits)
	spec.MinKubeVersion = read.MinKubeVersion()
	spec.InstallModes, _ = read.InstallModes()
	spec.RelatedImages = source.RelatedImages(csv)
	return spec
}

func toAPI(gvk *api.GroupVersionKind) catalog.API {
	return catalog.API{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind}
}

func addProperty(spec *catalog.BundleSpec, p *api.Property) {
	var identity packageValue
	if p.Type == "olm.package" && json.Unmarshal([]byte(p.Value), &identity, document.Caseless) == nil && string(identity.PackageName) == spec.Package {
		if strict := source.StrictVersion(string(identity.Version)); strict != string(identity.Version) {
			spec.Version = strict // from which the builder makes the property anew
			return
		}
	}
	spec.Properties = append(spec.Properties, catalog.Property{Type: p.Type, Value: []byte(p.Value)})
}

// addDependency ignores the types that OLM ignores.
func addDependency(spec *catalog.BundleSpec, d *api.Dependency) {
	switch value := []byte(d.Value); d.Type {
	case "olm.gvk", "olm.label":
		spec.Properties = append(spec.Properties, catalog.Property{Type: d.Type + ".required", Value: value})
	case "olm.constraint":
		spec.Properties = append(spec.Properties, catalog.Property{Type: d.Type, Value: value})
	case "olm.package":
		var needed packageValue
		if err := json.Unmarshal(value, &needed, document.Caseless); err != nil {
			_, err = document.Describe(err)
			spec.Err = fmt.Errorf("dependency %s: %w", d.Type, err)
			return
		}
		spec.Properties = append(spec.Properties, catalog.RequiresPackage(string(needed.PackageName), string(needed.Version)))
	}
}

// checkDepth applies the nesting limit to the JSON that a message carries as text.
func checkDepth(b *api.Bundle, limits catalog.Limits) error {
	var values []string
	for _, p := range b.Properties {
		values = append(values, p.Value)
	}
	for _, d := range b.Dependencies {
		values = append(values, d.Value)
	}
	for _, value := range values {
		if strings.Count(value, "{")+strings.Count(value, "[") <= limits.Depth {
			continue
		}
		err := document.Each([]byte(value), source.StreamLimits(limits), func(document.Document) error { return nil })
		if errors.Is(err, document.ErrTooLarge) {
			return fmt.Errorf("bundle %q: %w", b.CsvName, err)
		}
	}
	return nil
}
