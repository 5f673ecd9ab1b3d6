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
// catalog's size with the little that is needed from them. Malformed is a fault
// in olm.csv.metadata, which spoils nothing.
func withoutBulk(spec BundleSpec, limits Limits) (_ BundleSpec, malformed error) {
	manifests := make([][]byte, 0, len(spec.Manifests))
	for _, manifest := range spec.Manifests {
		manifests = append(manifests, bytes.Clone(manifest))
	}
	for _, p := range spec.Properties {
		switch p.Type {
		case typeMetadata:
			var value csvMetadata
			outline := document.Outline(p.Value, metadataLevels)
			if err := json.Unmarshal(outline, &value, document.Lenient); err != nil {
				malformed = propertyError(p.Type, err)
				value = csvMetadata{}
				document.Salvage(outline, &value.csvSpec, document.Lenient)
			}
			value.complete(&spec)
		case typeObject:
			var value struct {
				Data []byte `json:"data"`
			}
			if err := json.Unmarshal(p.Value, &value, document.Lenient); err != nil {
				spec.Err = cmp.Or(spec.Err, propertyError(p.Type, err))
			} else if len(value.Data) > 0 {
				manifests = append(manifests, value.Data)
			}
		}
	}
	if slices.ContainsFunc(spec.Properties, isBulk) {
		spec.Properties = slices.DeleteFunc(slices.Clone(spec.Properties), isBulk)
	}
	for _, manifest := range manifests {
		if !mayComplete(manifest, spec) {
			continue
		}
		csv, err := readCSVSpec(manifest, limits)
		if err != nil && spec.Err == nil {
			spec.Err = fmt.Errorf("an inline manifest cannot be read: %w", err)
		}
		csv.complete(&spec)
	}
	spec.HasManifests = spec.HasManifests || len(manifests) > 0
	if spec.Manifests = nil; spec.Image == "" {
		spec.Manifests = manifests
	}
	return spec, malformed
}

// csvSpec is what is kept of a CSV's spec, or of olm.csv.metadata.
type csvSpec struct {
	MinKubeVersion document.Scalar `json:"minKubeVersion"`
	InstallModes   []struct {
		Type      InstallMode     `json:"type"`
		Supported document.Scalar `json:"supported"`
	} `json:"installModes"`
	// A CSV and olm.csv.metadata spell this field differently.
	CSVAPIServices      apiDescriptions `json:"apiservicedefinitions"`
	MetadataAPIServices apiDescriptions `json:"apiServiceDefinitions"`
}

// complete fills the fields of spec that are not yet set.
func (c csvSpec) complete(spec *BundleSpec) {
	spec.MinKubeVersion = cmp.Or(spec.MinKubeVersion, string(c.MinKubeVersion))
	spec.OwnsAPIServices = spec.OwnsAPIServices || len(c.CSVAPIServices.Owned)+len(c.MetadataAPIServices.Owned) > 0
	if spec.InstallModes != nil || len(c.InstallModes) == 0 {
		return
	}
	spec.InstallModes = make([]InstallMode, 0, len(c.InstallModes))
	for _, mode := range c.InstallModes {
		if supported, _ := mode.Supported.Bool(); supported {
			spec.InstallModes = append(spec.InstallModes, mode.Type)
		}
	}
}

// metadataLevels is how deep csvMetadata looks.
const metadataLevels = 3

// csvMetadata also has the shapes that opm insists on, for fields that are not kept.
type csvMetadata struct {
	csvSpec
	Annotations map[document.Unread]document.Unread `json:"annotations"`
	Labels      map[document.Unread]document.Unread `json:"labels"`
	Description document.Unread                     `json:"description"`
	DisplayName document.Unread                     `json:"displayName"`
	Maturity    document.Unread                     `json:"maturity"`
	Keywords    []document.Unread                   `json:"keywords"`
	Provider    struct{}                            `json:"provider"`
	Links       []struct{}                          `json:"links"`
	Maintainers []struct{}                          `json:"maintainers"`
	NativeAPIs  []struct{}                          `json:"nativeAPIs"`
	CRDs        apiDescriptions                     `json:"crdDescriptions"`
}

type apiDescriptions struct {
	Owned    []struct{} `json:"owned"`
	Required []struct{} `json:"required"`
}

const csvKind = "ClusterServiceVersion"

// mayComplete spares parsing the manifests that cannot say anything new.
func mayComplete(manifest []byte, spec BundleSpec) bool {
	mentions := func(word string) bool { return bytes.Contains(manifest, []byte(word)) }
	return mentions(csvKind) && (spec.InstallModes == nil && mentions("installModes") ||
		spec.MinKubeVersion == "" && mentions("minKubeVersion") || !spec.OwnsAPIServices && mentions("apiservicedefinitions"))
}

// readCSVSpec returns the zero csvSpec for a manifest of another kind.
func readCSVSpec(manifest []byte, l Limits) (spec csvSpec, err error) {
	err = document.Each(manifest, l.stream(), func(doc document.Document) error {
		var object struct {
			Kind string  `json:"kind"`
			Spec csvSpec `json:"spec"`
		}
		document.Salvage(doc.JSON, &object, document.Lenient) // other kinds may give these fields any shape
		if object.Kind == csvKind {
			spec = object.Spec
		}
		return nil
	})
	return spec, err
}
