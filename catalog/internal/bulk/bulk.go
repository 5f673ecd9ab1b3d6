// Package bulk reads the little that a snapshot needs from what makes up most of a
// catalog's size: bundles' CSV metadata and inline manifests.
package bulk

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/bulkhead/bulkhead/internal/document"
)

const (
	typeMetadata = "olm.csv.metadata"
	typeObject   = "olm.bundle.object"

	suggestedNamespace = "operatorframework.io/suggested-namespace"
)

// Is reports whether properties of the type are bulk.
func Is(propertyType string) bool { return propertyType == typeMetadata || propertyType == typeObject }

// Summary collects what one bundle's bulk says. A field that is set stays as it is.
// Mode is catalog.InstallMode.
type Summary[Mode ~string] struct {
	MinKubeVersion     string
	InstallModes       []Mode // nil if unknown
	OwnsAPIServices    bool
	SuggestedNamespace string
	Manifests          [][]byte
	// Err is a fault in a manifest, which spoils the bundle.
	Err error
	// Malformed is a fault in olm.csv.metadata, which spoils nothing.
	Malformed error
}

// Take reads a property if it is bulk, and reports whether it is.
func (s *Summary[Mode]) Take(propertyType string, value []byte) bool {
	switch propertyType {
	case typeMetadata:
		var metadata csvMetadata
		if err := json.Unmarshal(value, &metadata, document.Lenient); err != nil {
			s.Malformed = PropertyError(propertyType, err)
			metadata = csvMetadata{}
			document.Salvage(value, &metadata.csvSpec, document.Lenient)
		}
		if bytes.Contains(value, []byte(suggestedNamespace)) {
			metadata.suggestedNamespace = document.Of(value).Child("annotations", suggestedNamespace).Scalar()
		}
		s.complete(metadata.csvSpec)
	case typeObject:
		var object struct {
			Data []byte `json:"data"`
		}
		if err := json.Unmarshal(value, &object, document.Lenient); err != nil {
			s.Err = cmp.Or(s.Err, PropertyError(propertyType, err))
		} else if len(object.Data) > 0 {
			s.Manifests = append(s.Manifests, object.Data)
		}
	default:
		return false
	}
	return true
}

// PropertyError words a fault in a property of any type.
func PropertyError(propertyType string, err error) error {
	_, err = document.Describe(err)
	return fmt.Errorf("property %s: %w", propertyType, err)
}

// ReadManifests completes the summary from the CSV among its Manifests.
func (s *Summary[Mode]) ReadManifests(limits document.Limits) {
	for _, manifest := range s.Manifests {
		if !s.mayLearnFrom(manifest) {
			continue
		}
		csv, err := readCSVSpec(manifest, limits)
		if err != nil && s.Err == nil {
			s.Err = fmt.Errorf("an inline manifest cannot be read: %w", err)
		}
		s.complete(csv)
	}
}

const csvKind = "ClusterServiceVersion"

// mayLearnFrom spares parsing the manifests that cannot say anything new.
func (s *Summary[Mode]) mayLearnFrom(manifest []byte) bool {
	mentions := func(word string) bool { return bytes.Contains(manifest, []byte(word)) }
	return mentions(csvKind) && (s.InstallModes == nil && mentions("installModes") || s.SuggestedNamespace == "" && mentions(suggestedNamespace) ||
		s.MinKubeVersion == "" && mentions("minKubeVersion") || !s.OwnsAPIServices && mentions("apiservicedefinitions"))
}

func (s *Summary[Mode]) complete(c csvSpec) {
	s.MinKubeVersion = cmp.Or(s.MinKubeVersion, string(c.MinKubeVersion))
	s.SuggestedNamespace = cmp.Or(s.SuggestedNamespace, string(c.suggestedNamespace))
	s.OwnsAPIServices = s.OwnsAPIServices || len(c.CSVAPIServices.Owned)+len(c.MetadataAPIServices.Owned) > 0
	if s.InstallModes != nil || len(c.InstallModes) == 0 {
		return
	}
	s.InstallModes = make([]Mode, 0, len(c.InstallModes))
	for _, mode := range c.InstallModes {
		if supported, _ := mode.Supported.Bool(); supported {
			s.InstallModes = append(s.InstallModes, Mode(mode.Type))
		}
	}
}

// csvSpec is what is kept of a CSV's spec, or of olm.csv.metadata.
type csvSpec struct {
	MinKubeVersion document.Scalar `json:"minKubeVersion"`
	InstallModes   []struct {
		Type      string          `json:"type"`
		Supported document.Scalar `json:"supported"`
	} `json:"installModes"`
	// A CSV and olm.csv.metadata spell this field differently.
	CSVAPIServices      apiDescriptions `json:"apiservicedefinitions"`
	MetadataAPIServices apiDescriptions `json:"apiServiceDefinitions"`
	// suggestedNamespace is from the annotations.
	suggestedNamespace document.Scalar
}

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

// readCSVSpec returns the zero csvSpec for a manifest of another kind.
func readCSVSpec(manifest []byte, limits document.Limits) (spec csvSpec, err error) {
	err = document.Each(manifest, limits, func(doc document.Document) error {
		var object struct {
			Kind     string `json:"kind"`
			Metadata struct {
				Annotations struct {
					SuggestedNamespace document.Scalar `json:"operatorframework.io/suggested-namespace"`
				} `json:"annotations"`
			} `json:"metadata"`
			Spec csvSpec `json:"spec"`
		}
		document.Salvage(doc.JSON, &object, document.Lenient) // other kinds may give these fields any shape
		if object.Kind == csvKind {
			spec = object.Spec
			spec.suggestedNamespace = object.Metadata.Annotations.SuggestedNamespace
		}
		return nil
	})
	return spec, err
}
