package registry

import (
	"bytes"
	"errors"
	"fmt"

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
func bundleSpec(r *row) catalog.BundleSpec {
	b := &r.bundle
	spec := catalog.BundleSpec{Package: b.PackageName, Name: b.CsvName, Version: source.StrictVersion(b.Version), Image: b.BundlePath, HasManifests: true}
	spec.Properties = make([]catalog.Property, 0, len(r.properties)+len(b.Dependencies))
	for _, p := range r.properties {
		addProperty(&spec, p)
	}
	for _, gvk := range b.ProvidedApis {
		spec.Properties = append(spec.Properties, catalog.ProvidesAPI(toAPI(gvk)))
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
	spec.MinKubeVersion, spec.OwnsAPIServices, spec.SuggestedNamespace = read.MinKubeVersion(), read.OwnsAPIServices(), read.SuggestedNamespace()
	spec.InstallModes, _ = read.InstallModes()
	spec.RelatedImages = source.RelatedImages(csv)
	return spec
}

func toAPI(gvk *api.GroupVersionKind) catalog.API {
	return catalog.API{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind}
}

func addProperty(spec *catalog.BundleSpec, p catalog.Property) {
	if p.Type == "olm.package" {
		if strict, loose := looseVersion(spec, p.Value); loose {
			spec.Version = strict // from which the builder makes the property anew
			return
		}
	}
	spec.Properties = append(spec.Properties, p)
}

// looseVersion respells the version in the bundle's olm.package property, if it needs that.
func looseVersion(spec *catalog.BundleSpec, value []byte) (strict string, loose bool) {
	if bytes.Contains(value, []byte(`"version":"`+spec.Version+`"`)) && spec.Version != "" {
		return "", false
	}
	var identity packageValue
	if json.Unmarshal(value, &identity, document.Caseless) != nil || string(identity.PackageName) != spec.Package {
		return "", false
	}
	strict = source.StrictVersion(string(identity.Version))
	return strict, strict != string(identity.Version)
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
func checkDepth(r *row, limits catalog.Limits) error {
	for _, p := range r.properties {
		if err := checkValueDepth(p.Value, limits); err != nil {
			return fmt.Errorf("bundle %q: %w", r.bundle.CsvName, err)
		}
	}
	for _, d := range r.bundle.Dependencies {
		if err := checkValueDepth([]byte(d.Value), limits); err != nil {
			return fmt.Errorf("bundle %q: %w", r.bundle.CsvName, err)
		}
	}
	return nil
}

func checkValueDepth(value []byte, limits catalog.Limits) error {
	if len(value) <= limits.Depth || bytes.Count(value, []byte("{"))+bytes.Count(value, []byte("[")) <= limits.Depth {
		return nil
	}
	err := document.Each(value, source.StreamLimits(limits), func(document.Document) error { return nil })
	if errors.Is(err, document.ErrTooLarge) {
		return err
	}
	return nil
}
