package catalog

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/bulkhead/bulkhead/internal/document"
)

func isBulk(p Property) bool { return p.Type == typeMetadata || p.Type == typeObject }

// withoutBulk replaces the two kinds of property that make up most of a
// catalog's size with the little that is needed from them.
func withoutBulk(spec BundleSpec, limits Limits) BundleSpec {
	manifests := make([][]byte, 0, len(spec.Manifests))
	for _, manifest := range spec.Manifests {
		manifests = append(manifests, bytes.Clone(manifest))
	}
	if slices.ContainsFunc(spec.Properties, isBulk) {
		for _, p := range spec.Properties {
			if !isBulk(p) {
				continue
			}
			var value struct {
				MinKubeVersion document.Scalar `json:"minKubeVersion"`
				Data           []byte          `json:"data"`
			}
			if err := json.Unmarshal(p.Value, &value, document.Lenient); err != nil && spec.Err == nil {
				_, err = document.Describe(err)
				spec.Err = fmt.Errorf("property %s: %w", p.Type, err)
			}
			spec.MinKubeVersion = cmp.Or(spec.MinKubeVersion, string(value.MinKubeVersion))
			if len(value.Data) > 0 {
				manifests = append(manifests, value.Data)
			}
		}
		spec.Properties = slices.DeleteFunc(slices.Clone(spec.Properties), isBulk)
	}
	for _, manifest := range manifests {
		if spec.MinKubeVersion == "" && bytes.Contains(manifest, []byte("minKubeVersion")) {
			var err error
			if spec.MinKubeVersion, err = minKubeVersionIn(manifest, limits); err != nil && spec.Err == nil {
				spec.Err = fmt.Errorf("an inline manifest cannot be read: %w", err)
			}
		}
	}
	if spec.Manifests = nil; spec.Image == "" {
		spec.Manifests = manifests
	}
	return spec
}

func minKubeVersionIn(manifest []byte, l Limits) (version string, err error) {
	limits := document.Limits{CatalogBytes: l.CatalogBytes, ObjectBytes: l.ObjectBytes, AliasBytes: l.AliasBytes, Depth: l.Depth}
	err = document.Each(manifest, limits, func(doc document.Document) error {
		var object struct {
			Kind string `json:"kind"`
			Spec struct {
				MinKubeVersion document.Scalar `json:"minKubeVersion"`
			} `json:"spec"`
		}
		// Other kinds may give these fields any shape.
		if json.Unmarshal(doc.JSON, &object, document.Lenient) == nil && object.Kind == "ClusterServiceVersion" {
			version = string(object.Spec.MinKubeVersion)
		}
		return nil
	})
	return version, err
}
